"""Moirai checkpoints, as uni2ts's `MoiraiModule.from_pretrained` reads them."""

from pathlib import Path

from mixpick.errors import MixpickError
from mixpick.files import read_json
from mixpick.models.moirai.mixture import COMPONENTS, NORMAL_SCALE
from mixpick.models.moirai.network import Moirai
from mixpick.models.moirai.settings import MoiraiNetwork
from mixpick.models.weights_file import (
    Joined,
    Layout,
    load_weights,
    require_config,
    save_checkpoint,
)

_FIXED = {
    "distr_output": {
        "_target_": "uni2ts.distribution.mixture.MixtureOutput",
        "components": [
            {"_target_": "uni2ts.distribution.student_t.StudentTOutput"},
            {
                "_target_": "uni2ts.distribution.normal.NormalFixedScaleOutput",
                "scale": NORMAL_SCALE,
            },
            {"_target_": "uni2ts.distribution.negative_binomial.NegativeBinomialOutput"},
            {"_target_": "uni2ts.distribution.log_normal.LogNormalOutput"},
        ],
    },
    "scaling": True,
}
_KEYS = {"width": "d_model", "depth": "num_layers", "patch_sizes": "patch_sizes"}
_COMPONENT_OUTPUTS = (
    *("0.df", "0.loc", "0.scale"),
    "1.loc",
    *("2.total_count", "2.logits"),
    *("3.loc", "3.scale"),
)


def layout(depth: int) -> Layout:
    names: dict[str, str | Joined] = {
        "input_weight": "in_proj.weight",
        "input_bias": "in_proj.bias",
        "mask_vector": "mask_encoding.weight",
        "norm.weight": "encoder.norm.weight",
    }
    outputs = ("weights_logits", *(f"components.{name}" for name in _COMPONENT_OUTPUTS))
    for kind in ("weight", "bias"):
        names[f"output_{kind}"] = Joined(
            tuple(f"param_proj.proj.{output}.{kind}" for output in outputs),
            axis=1,
            shares=(COMPONENTS, *(1 for _ in _COMPONENT_OUTPUTS)),
        )
    parts = {
        "attention_norm.weight": ["norm1"],
        "query_key_value.weight": [f"self_attn.{part}_proj" for part in "qkv"],
        "query_norm.weight": ["self_attn.q_norm"],
        "key_norm.weight": ["self_attn.k_norm"],
        "variate_bias": ["self_attn.var_attn_bias.emb"],
        "attention_out.weight": ["self_attn.out_proj"],
        "feed_norm.weight": ["norm2"],
        "feed_gate.weight": ["ffn.fc_gate"],
        "feed_in.weight": ["ffn.fc1"],
        "feed_out.weight": ["ffn.fc2"],
    }
    for index in range(depth):
        for ours, theirs in parts.items():
            names[f"layers.{index}.{ours}"] = Joined(
                tuple(f"encoder.layers.{index}.{part}.weight" for part in theirs)
            )
    return names


def save(folder: Path, network: Moirai) -> None:
    config = {
        **_FIXED,
        **{theirs: getattr(network.settings, ours) for ours, theirs in _KEYS.items()},
        "max_seq_len": 512,
        "attn_dropout_p": 0.0,
        "dropout_p": 0.0,
    }
    save_checkpoint(folder, config, network, layout(network.settings.depth))


def load(folder: Path) -> Moirai:
    config = read_json(folder / "config.json")
    require_config(folder, config, _FIXED)
    try:
        network = Moirai(MoiraiNetwork.parse({ours: config[key] for ours, key in _KEYS.items()}))
    except KeyError as error:
        raise MixpickError(f"{folder / 'config.json'} lacks the key {error}") from error
    load_weights(folder, network, layout(network.settings.depth))
    return network
