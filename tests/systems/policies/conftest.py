import numpy as np
import pytest

from defilade.systems.policies.layout import PLACES, SIZES, TACTICAL_SHAPE, THROWS, Stance

onnx = pytest.importorskip("onnx")


@pytest.fixture
def policy_file(tmp_path):
    """Writes a policy that gives the same output whatever it observes."""

    def write(output, name="policy", given="observation_v1", gives="logits", size=None, rows="bots"):
        make, output = onnx.helper, np.array(output, np.float32).ravel()
        size = size or SIZES["tactical" if gives == "logits" else "controls"]
        constants = {"weights": np.zeros((size, len(output)), np.float32), "bias": output}
        graph = make.make_graph(
            [make.make_node("Gemm", [given, *constants], [gives])],
            name,
            [make.make_tensor_value_info(given, onnx.TensorProto.FLOAT, [rows, size])],
            [make.make_tensor_value_info(gives, onnx.TensorProto.FLOAT, [rows, len(output)])],
            [onnx.numpy_helper.from_array(array, key) for key, array in constants.items()],
        )
        model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
        onnx.save(model, path := tmp_path / f"{name}.onnx")
        return str(path)

    return write


@pytest.fixture
def preferring(policy_file):
    """Writes a policy that takes the first of these places that it can, and otherwise stays."""

    def write(*places, stance=Stance.RUN, throw=None):
        logits = np.full(TACTICAL_SHAPE, -np.inf)
        for rank, place in enumerate((*places, "here")):
            logits[PLACES.index(place), Stance.RUN, 0] = -100 * rank - 40
            logits[PLACES.index(place), stance, 0] = -100 * rank - 20
            logits[PLACES.index(place), stance, THROWS.index(throw)] = -100 * rank
        return policy_file(logits, "-".join((*places, stance.name, str(throw))))

    return write
