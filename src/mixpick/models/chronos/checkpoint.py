"""Chronos checkpoints, as `ChronosPipeline.from_pretrained` reads them."""

from pathlib import Path

from mixpick.errors import MixpickError
from mixpick.files import read_json
from mixpick.models.chronos.network import BUCKETS, MAX_DISTANCE, NORM_EPSILON, T5
from mixpick.models.chronos.settings import ChronosForecast, ChronosNetwork, ChronosTraining
from mixpick.models.chronos.tokens import END, MISSING
from mixpick.models.weights_file import (
    Joined,
    Layout,
    load_weights,
    require_config,
    save_checkpoint,
)

_FIXED_T5 = {
    "model_type": "t5",
    "architectures": ["T5ForConditionalGeneration"],
    "feed_forward_proj": "relu",
    "relative_attention_num_buckets": BUCKETS,
    "relative_attention_max_distance": MAX_DISTANCE,
    "layer_norm_epsilon": NORM_EPSILON,
    "tie_word_embeddings": True,
    "scale_decoder_outputs": True,
    "decoder_start_token_id": MISSING,
    "pad_token_id": MISSING,
    "eos_token_id": END,
}
_FIXED_CHRONOS = {
    "tokenizer_class": "MeanScaleUniformBins",
    "model_type": "seq2seq",
    "n_special_tokens": 2,
    "pad_token_id": MISSING,
    "eos_token_id": END,
    "use_eos_token": True,
}
_T5_KEYS = {
    "width": "d_model",
    "depth": "num_layers",
    "heads": "num_heads",
    "head_width": "d_kv",
    "feed_forward": "d_ff",
    "vocabulary": "vocab_size",
}


def layout(depth: int) -> Layout:
    names: dict[str, str | Joined] = {"embedding": "shared.weight"}
    for stack in ("encoder", "decoder"):
        names[f"{stack}.norm.weight"] = f"{stack}.final_layer_norm.weight"
        names[f"{stack}.position_bias.weight"] = (
            f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        )
        feed = 2 if stack == "decoder" else 1
        parts = {
            "attention_norm": ["0.layer_norm"],
            "query_key_value": [f"0.SelfAttention.{part}" for part in "qkv"],
            "attention_out": ["0.SelfAttention.o"],
            "feed_norm": [f"{feed}.layer_norm"],
            "feed_in": [f"{feed}.DenseReluDense.wi"],
            "feed_out": [f"{feed}.DenseReluDense.wo"],
        }
        if stack == "decoder":
            parts |= {
                "cross_norm": ["1.layer_norm"],
                "cross_query": ["1.EncDecAttention.q"],
                "cross_key_value": [f"1.EncDecAttention.{part}" for part in "kv"],
                "cross_out": ["1.EncDecAttention.o"],
            }
        for index in range(depth):
            for ours, theirs in parts.items():
                names[f"{stack}.layers.{index}.{ours}.weight"] = Joined(
                    tuple(f"{stack}.block.{index}.layer.{part}.weight" for part in theirs)
                )
    return names


def save(folder: Path, network: T5, training: ChronosTraining) -> None:
    net, forecast = network.settings, ChronosForecast()
    config = {
        **_FIXED_T5,
        **{theirs: getattr(net, ours) for ours, theirs in _T5_KEYS.items()},
        "num_decoder_layers": net.depth,
        "dropout_rate": training.dropout,
        "initializer_factor": training.initial_scale,
        "chronos_config": {
            **_FIXED_CHRONOS,
            "tokenizer_kwargs": {"low_limit": -net.value_limit, "high_limit": net.value_limit},
            "n_tokens": net.vocabulary,
            "context_length": net.context,
            "prediction_length": net.horizon,
            "num_samples": forecast.samples,
            "temperature": forecast.temperature,
            "top_k": forecast.top_k,
            "top_p": 1.0,
        },
    }
    save_checkpoint(folder, config, network, layout(net.depth))


def load(folder: Path) -> T5:
    config = read_json(folder / "config.json")
    chronos = config["chronos_config"]
    require_config(folder, config, _FIXED_T5)
    require_config(folder, chronos, _FIXED_CHRONOS)
    try:
        net = ChronosNetwork.parse(
            {ours: config[theirs] for ours, theirs in _T5_KEYS.items()}
            | {
                "context": chronos["context_length"],
                "horizon": chronos["prediction_length"],
                "value_limit": chronos["tokenizer_kwargs"]["high_limit"],
            }
        )
    except KeyError as error:
        raise MixpickError(f"{folder / 'config.json'} lacks the key {error}") from error
    require_config(folder, config, {"num_decoder_layers": net.depth})
    require_config(folder, chronos, {"n_tokens": net.vocabulary})
    require_config(folder, chronos["tokenizer_kwargs"], {"low_limit": -net.value_limit})
    network = T5(net)
    load_weights(folder, network, layout(net.depth))
    return network
