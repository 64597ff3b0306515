//! A Piper voice's graph, cut in three: the part that reads the phonemes, the flow, and the vocoder.
//!
//! The last two are most of the work. They look only at nearby frames, so they can run on a window.

use std::{error::Error, fs, ops::Range, path::Path};

use rten::{NodeId, RunOptions, Value};
use rten_onnx::onnx::{AttributeProto, AttributeType, GraphProto, ModelProto, NodeProto, ValueInfoProto};
use rten_tensor::{NdTensor, Tensor, prelude::*};
use serde::Deserialize;

/// With this many frames on each side, a window's result equals that of the whole clause.
const FLOW_REACH: usize = 32;
const VOCODER_REACH: usize = 12;

#[derive(Deserialize)]
pub struct Scales {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

pub struct Network {
    graph: rten::Model,
    flow_input: NodeId,
    /// Marks the frames that are not padding, which is all of ours.
    mask: NodeId,
    vocoder_input: NodeId,
    options: RunOptions,
}

/// The flow's input for a whole clause.
pub struct Plan(NdTensor<f32, 3>);

impl Plan {
    pub fn frames(&self) -> usize {
        self.0.size(2)
    }

    fn around(&self, window: &Range<usize>, reach: usize) -> Range<usize> {
        window.start.saturating_sub(reach)..self.frames().min(window.end + reach)
    }
}

impl Network {
    pub fn load(onnx_file: &Path, options: RunOptions) -> Result<Self, Box<dyn Error>> {
        let mut onnx = ModelProto::parse_file(fs::File::open(onnx_file)?)?;
        let graph = onnx.graph.as_mut().ok_or("it has no graph")?;
        let cuts = cuts(graph).ok_or("it has no flow and vocoder")?;
        // As an output, a cut cannot be fused away by the optimiser.
        graph.output.extend(cuts.clone().map(|cut| ValueInfoProto { name: Some(cut), ..Default::default() }));
        // The voice draws noise. With fixed seeds the same text always gives the same sound.
        let random = graph.node.iter_mut().filter(|node| node.op_type.as_deref() == Some("RandomNormalLike"));
        for (seed, node) in (1_u8..).zip(random) {
            let (name, f, r#type) = (Some("seed".into()), Some(seed.into()), Some(AttributeType::FLOAT));
            node.attribute.push(AttributeProto { name, f, r#type, ..Default::default() });
        }
        let bytes = onnx.write_buf()?;
        drop(onnx);
        let graph = rten::Model::load(bytes)?;
        let [flow_input, mask, vocoder_input] = cuts.map(|cut| graph.node_id(&cut));
        Ok(Self { flow_input: flow_input?, mask: mask?, vocoder_input: vocoder_input?, graph, options })
    }

    pub fn plan(&self, phoneme_ids: Vec<i32>, scales: &Scales, speed: f32) -> Result<Plan, Box<dyn Error>> {
        let Scales { noise_scale, length_scale, noise_w } = *scales;
        let inputs = vec![
            (self.graph.node_id("input_lengths")?, NdTensor::from([phoneme_ids.len() as i32]).into()),
            (self.graph.node_id("input")?, NdTensor::from_data([1, phoneme_ids.len()], phoneme_ids).into()),
            (self.graph.node_id("scales")?, NdTensor::from([noise_scale, length_scale / speed, noise_w]).into()),
        ];
        Ok(Plan(self.run(inputs, self.flow_input)?.try_into()?))
    }

    /// The samples of these frames.
    pub fn sound(&self, plan: &Plan, window: Range<usize>) -> Result<Vec<f32>, Box<dyn Error>> {
        let vocoded = plan.around(&window, VOCODER_REACH);
        let flowed = plan.around(&vocoded, FLOW_REACH);
        let inputs = vec![
            (self.flow_input, plan.0.slice((.., .., flowed.clone())).to_tensor().into()),
            (self.mask, NdTensor::full([1, 1, flowed.len()], 1.0_f32).into()),
        ];
        let frames: NdTensor<f32, 3> = self.run(inputs, self.vocoder_input)?.try_into()?;
        let frames = frames.slice((.., .., vocoded.start - flowed.start..vocoded.end - flowed.start)).to_tensor();
        let audio = self.run(vec![(self.vocoder_input, frames.into())], self.graph.node_id("output")?)?;
        let audio = Tensor::<f32>::try_from(audio)?.into_data();
        let per_frame = audio.len() / vocoded.len();
        Ok(audio[(window.start - vocoded.start) * per_frame..][..window.len() * per_frame].to_vec())
    }

    /// A voice with several speakers is given its first.
    fn run(&self, mut inputs: Vec<(NodeId, Value)>, output: NodeId) -> Result<Value, Box<dyn Error>> {
        inputs.extend(self.graph.find_node("sid").map(|node| (node, NdTensor::from([0]).into())));
        let inputs = inputs.into_iter().map(|(node, value)| (node, value.into())).collect();
        let [value] = self.graph.run_n(inputs, [output], Some(self.options.clone()))?;
        Ok(value)
    }
}

/// The names of the flow's input, the mask, and the vocoder's input, which is the flow's result times the mask.
fn cuts(graph: &GraphProto) -> Option<[String; 3]> {
    let first_input = |part: &str, operator: &str| {
        let is_it = |node: &&NodeProto| {
            node.name.as_deref().is_some_and(|name| name.starts_with(part)) && node.op_type.as_deref() == Some(operator)
        };
        graph.node.iter().find(is_it)?.input.first()
    };
    let (flow_input, vocoder_input) = (first_input("/flow/", "Slice")?, first_input("/dec/conv_pre", "Conv")?);
    let mask = graph.node.iter().find(|node| node.output.contains(vocoder_input))?.input.get(1)?;
    Some([flow_input, mask, vocoder_input].map(String::clone))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::{DEFAULT_ENDPOINT, Kind, ModelStore};

    #[tokio::test]
    async fn windows_give_the_samples_of_the_whole_clause_with_speech() {
        let usual = || std::env::home_dir().unwrap().join(".cache/wilco/models");
        let folder = std::env::var_os("WILCO_MODELS").map_or_else(usual, Into::into);
        let store = ModelStore { folder, endpoint: DEFAULT_ENDPOINT.into(), offline_source: None };
        let file = store.ensure("en_US-ljspeech-medium", Kind::VOICES, &|_| {}).await.unwrap().file;
        let network = Network::load(&file, RunOptions::default()).unwrap();
        let scales = Scales { noise_scale: 0.667, length_scale: 1.0, noise_w: 0.8 };
        let plan =
            network.plan(Vec::from_iter((14..39).cycle().take(50).flat_map(|id| [id, 0])), &scales, 1.0).unwrap();
        assert!(plan.frames() > 100 + FLOW_REACH + VOCODER_REACH);
        let whole = network.sound(&plan, 0..plan.frames()).unwrap();
        let joined =
            [0..24, 24..72, 72..100, 100..plan.frames()].map(|window| network.sound(&plan, window).unwrap()).concat();
        let error = whole.iter().zip(&joined).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(joined.len() == whole.len() && whole.iter().any(|sample| *sample > 0.05) && error < 1e-4, "{error}");
    }
}
