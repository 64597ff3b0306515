//! Kokoro's graph, run in stages so that a turn's recognition can go between them.
//!
//! Its vocoder normalises over the whole clause, so it cannot run on windows as Piper's does.

use std::{error::Error, path::Path};

use rten::{NodeId, RunOptions, Value};
use rten_tensor::{NdTensor, Tensor};
use wilco_kernels::Proceed;

pub const STYLE: usize = 256;
pub const MOST_PHONEMES: usize = 510;
/// The first stage ends at both of these, which are all that the vocoder takes from it.
const VOCODER_INPUTS: [&str; 2] = ["decode.3/Div_4", "generator/Concat_3"];
const VOCODER_STAGES: [&str; 8] = [
    "generator/Add_2",
    "generator/resblocks.1/Add_8",
    "generator/Add_4",
    "generator/noise_res.1/Add_8",
    "generator/Add_5",
    "generator/resblocks.3/Add_8",
    "generator/resblocks.4/Add_8",
    "generator/resblocks.5/Add_8",
];

pub struct Network {
    graph: rten::Model,
    stages: Vec<Vec<NodeId>>,
    options: RunOptions,
}

impl Network {
    pub fn load(onnx_file: &Path, options: RunOptions) -> Result<Self, Box<dyn Error>> {
        let graph = rten::Model::load_file(onnx_file)?;
        let node = |name: &&str| graph.node_id(&format!("/decoder/decoder/{name}_output_0"));
        let stages = [&VOCODER_INPUTS[..]].into_iter().chain(VOCODER_STAGES.chunks(1));
        let mut stages = stages.map(|stage| stage.iter().map(node).collect()).collect::<Result<Vec<_>, _>>()?;
        stages.push(vec![graph.node_id("waveform")?]);
        Ok(Self { graph, stages, options })
    }

    /// None if it was stopped.
    pub fn sound(
        &self,
        ids: &[i32],
        style: &[f32],
        speed: f32,
        proceed: Proceed<'_>,
    ) -> Result<Option<Vec<f32>>, Box<dyn Error>> {
        let mut known: Vec<(NodeId, Value)> = vec![
            (
                self.graph.node_id("input_ids")?,
                NdTensor::from_data([1, ids.len() + 2], [&[0], ids, &[0]].concat()).into(),
            ),
            (self.graph.node_id("style")?, NdTensor::from_data([1, STYLE], style.to_vec()).into()),
            (self.graph.node_id("speed")?, NdTensor::from([speed]).into()),
        ];
        for outputs in &self.stages {
            if !proceed() {
                return Ok(None);
            }
            let inputs = known.iter().map(|(node, value)| (*node, value.into())).collect();
            for (node, value) in outputs.iter().zip(self.graph.run(inputs, outputs, Some(self.options.clone()))?) {
                // The graph takes a phase as the arctangent of a quotient, which is no number where there is no sound.
                let mut value = Tensor::<f32>::try_from(value)?;
                value.apply(|&it| if it.is_nan() { 0.0 } else { it });
                known.push((*node, value.into()));
            }
        }
        Ok(known.pop().map(|(_, waveform)| Tensor::<f32>::try_from(waveform)).transpose()?.map(Tensor::into_data))
    }
}
