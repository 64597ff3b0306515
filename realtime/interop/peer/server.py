"""Pipecat behind as much of Wilco's call socket as `wilco bench` needs: server.py default|tuned WHISPER VOICE_FOLDER

Tuned, it decodes greedily, gives Whisper a context about as long as the sound, and ends a turn on 0.35 s of silence
instead of asking its turn model.
"""

import asyncio
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import transcribe
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import (
    BotStoppedSpeakingFrame,
    Frame,
    InputAudioRawFrame,
    OutputAudioRawFrame,
    OutputTransportMessageUrgentFrame,
    TranscriptionFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.websocket import server as websocket
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

RATE = 16_000
# In Whisper's steps of 10 ms. With a shorter context than this, it loops.
SHORTEST_CONTEXT = 1024


class Wire(FrameSerializer):
    """An utterance lasts until Pipecat says that it has stopped speaking."""

    utterances = 0

    async def deserialize(self, data: str | bytes) -> Frame | None:
        return None if isinstance(data, str) else InputAudioRawFrame(audio=data, sample_rate=RATE, num_channels=1)

    async def serialize(self, frame: Frame) -> str | bytes | None:
        if isinstance(frame, OutputAudioRawFrame):
            return self.utterances.to_bytes(4, "big") + frame.audio
        if isinstance(frame, OutputTransportMessageUrgentFrame):
            self.utterances += frame.message.get("activity") == "idle"
            return json.dumps(frame.message)
        return None


class Reporter(FrameProcessor):
    """Tells the caller what was heard, and when an answer is due and when it is over."""

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        messages: list[dict[str, Any]] = []
        if isinstance(frame, TranscriptionFrame):
            messages += [{"type": "transcript", "final": True, "text": frame.text}]
            messages += [{"type": "activity", "activity": "thinking"}]
        elif isinstance(frame, BotStoppedSpeakingFrame):
            messages += [{"type": "activity", "activity": "idle"}]
        for message in messages:
            await self.push_frame(OutputTransportMessageUrgentFrame(message=message))
        await self.push_frame(frame, direction)


def to_fit(mel: np.ndarray) -> np.ndarray:
    """Leaves about two seconds of silence after the sound, in place of all that is left of 30 s."""
    length = min(max(SHORTEST_CONTEXT, 64 * (mel.shape[1] // 64 + 4)), 3000)
    return np.pad(mel, [(0, 0), (0, length - mel.shape[1])])


async def main(turn_taking: str, whisper: str, voice: Path) -> None:
    # Its default patience with a recogniser is shorter than Whisper takes on two cores, and loses answers.
    recogniser = WhisperSTTService(
        settings=WhisperSTTService.Settings(model=whisper), compute_type="int8", ttfs_p99_latency=3
    )
    listening = LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    if turn_taking == "tuned":
        transcribe.pad_or_trim = to_fit
        recogniser._model.transcribe = partial(
            recogniser._model.transcribe,
            beam_size=1,
            temperature=0,
            max_new_tokens=60,
            condition_on_previous_text=False,
        )
        # Its detector has waited 0.2 s by then.
        by_silence = SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.15)
        listening.user_turn_strategies = UserTurnStrategies(stop=[by_silence])
    history = LLMContextAggregatorPair(LLMContext(), user_params=listening)
    model = OpenAILLMService(
        base_url="http://127.0.0.1:18080/v1", api_key="unused", settings=OpenAILLMService.Settings(model="any")
    )
    speech = PiperTTSService(settings=PiperTTSService.Settings(voice=voice.name), download_dir=voice)
    both_ways = websocket.SingleClientWebsocketServerParams(
        serializer=Wire(), audio_in_enabled=True, audio_out_enabled=True
    )
    socket = websocket.SingleClientWebsocketServerTransport(both_ways, host="127.0.0.1", port=18081)
    pipeline = Pipeline(
        [socket.input(), recogniser, Reporter(), history.user(), model, speech, socket.output(), history.assistant()]
    )
    runner = WorkerRunner()
    await runner.add_workers(PipelineWorker(pipeline, params=PipelineParams(audio_out_sample_rate=RATE)))
    await runner.run()


logger.configure(handlers=[{"sink": sys.stderr, "level": "ERROR"}])
asyncio.run(main(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
