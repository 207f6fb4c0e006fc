"""Scout's checkpoints: config.json and model.safetensors."""

from pathlib import Path

from mixpick.files import read_json, require_format
from mixpick.models.scout.network import Scout
from mixpick.models.scout.settings import ScoutNetwork
from mixpick.models.weights_file import Layout, load_weights, save_checkpoint

FORMAT_VERSION = 1


def _layout(network: Scout) -> Layout:
    return {name: name for name in network.state_dict()}


def save(folder: Path, network: Scout) -> None:
    config = {"format": FORMAT_VERSION, "scout": network.settings.plain()}
    save_checkpoint(folder, config, network, _layout(network))


def load(folder: Path) -> Scout:
    config = read_json(folder / "config.json")
    require_format(folder / "config.json", config, FORMAT_VERSION)
    network = Scout(ScoutNetwork.parse(config["scout"]))
    load_weights(folder, network, _layout(network))
    return network
