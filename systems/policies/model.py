"""An ONNX file that maps observations to actions."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import InputError
from defilade.engine.files import read_error
from defilade.engine.loading import is_a_model
from defilade.engine.overwriting import note_input
from defilade.systems.policies.layout import (
    CONTROLS,
    OBSERVATION_VERSION,
    SIZES,
    TACTICAL_ACTIONS,
    Actions,
    Singles,
)

SHIPPED = ("learned", "cloned", "random")  # the names of the policies that come with Defilade
INPUT = f"observation_v{OBSERVATION_VERSION}"
INSTALL = 'Install the "learn" extra: pip install ".[learn]" in Defilade\'s folder.'

_OUTPUTS: dict[str, tuple[Actions, int]] = {
    "logits": ("tactical", TACTICAL_ACTIONS),
    "controls": ("controls", len(CONTROLS)),
}
_EXPORTING = "See docs/learning.md for how to export one."


def names_a_policy(reference: str) -> bool:
    return reference.casefold() in SHIPPED or is_a_model(reference)


def load_model(file: str | Path) -> "OnnxModel":
    """A file is read again only once it has changed, so that a new match is cheap."""
    name = str(file).casefold()
    if name == _RANDOM.source:
        return _RANDOM
    path = Path(__file__).with_name("shipped") / f"{name}.onnx" if name in SHIPPED else Path(file)
    note_input(path)
    try:
        return _model(path.read_bytes(), str(file))
    except OSError as error:
        raise read_error(file, error) from error


@lru_cache(maxsize=8)
def _model(content: bytes, source: str) -> "OnnxModel":
    return OnnxModel(content, source)


class OnnxModel:
    def __init__(self, content: bytes, source: str) -> None:
        self.source, self._content, self._session = source, content, _session(content, source)
        inputs = self._session.get_inputs()
        names = [each.name for each in inputs]
        if names != [INPUT]:
            raise InputError(f"{source}: {_wrong_inputs(names)}")
        outputs = [each.name for each in self._session.get_outputs() if each.name in _OUTPUTS]
        if not outputs:
            raise InputError(f'{source}: has no output called "logits" or "controls". {_EXPORTING}')
        self._output = outputs[0]
        self.actions, self._width = _OUTPUTS[self._output]
        shape, size = inputs[0].shape, SIZES[self.actions]
        if len(shape) != 2 or isinstance(shape[0], int) or (isinstance(shape[1], int) and shape[1] != size):
            raise InputError(
                f"{source}: takes an array of shape {shape}, but a {self.actions} policy is given a row of "
                f"{size} numbers for each bot. Export it with that many, and with a dynamic first axis."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process needs no file."""
        return _model, (self._content, self.source)

    def run(self, observations: Singles) -> Floats:
        try:
            output = np.asarray(self._session.run([self._output], {INPUT: observations})[0], np.float64)
        except Exception as error:  # its classes share no other base
            raise InputError(f"{self.source}: failed to run ({error}). {_EXPORTING}") from error
        if output.shape != (wanted := (len(observations), self._width)):
            raise InputError(
                f'{self.source}: gave "{self._output}" of shape {output.shape}, not {wanted}. {_EXPORTING}'
            )
        if not output.max() < np.inf:  # minus infinity is a fair way to rule an action out
            what = "NaN" if np.isnan(output).any() else "infinity"
            raise InputError(
                f'{self.source}: gave {what} in "{self._output}". Its training may have diverged: '
                "export an earlier checkpoint, or train with a lower learning rate."
            )
        return output


class _Random(OnnxModel):
    """Every allowed action is as likely as any other. It is what a trained policy is measured against."""

    def __init__(self) -> None:
        self.source, self.actions = "random", "tactical"

    def __reduce__(self) -> tuple[Any, ...]:
        return load_model, (self.source,)

    def run(self, observations: Singles) -> Floats:
        return np.zeros((len(observations), TACTICAL_ACTIONS))


_RANDOM = _Random()


def _session(content: bytes, source: str) -> Any:
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(f"{source}: a policy is run by onnxruntime, which is missing. {INSTALL}") from error
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # matches are what runs in parallel
    options.log_severity_level = 4  # its errors are raised as well
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise InputError(
            f"{source}: is not an ONNX model with its weights in the same file ({error}). {_EXPORTING}"
        ) from error


def _wrong_inputs(names: list[str]) -> str:
    version = names[0].removeprefix("observation_v") if len(names) == 1 else ""
    if version.isdecimal():
        return (
            f"is a policy for observation version {version}, and this Defilade gives version "
            f"{OBSERVATION_VERSION}. Train it again, or use the release that it was trained with."
        )
    return f'must have one input, called "{INPUT}" after its observation version, not {names}. {_EXPORTING}'
