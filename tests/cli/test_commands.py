import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import opreg
from tests.support import ALL_OPS, SCALE_KERNEL, write_scale


@pytest.fixture
def cli(tmp_path):
    def cli(line, status=0):
        command = [sys.executable, "-m", "opreg", *line.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return cli


def test_version_list_and_show(cli):
    assert cli("--version").stdout == f"opreg {opreg.__version__}\n"
    assert [line.split()[0] for line in cli("list").stdout.splitlines()] == ALL_OPS
    assert [entry["name"] for entry in json.loads(cli("list --json").stdout)] == ALL_OPS
    assert "block_size: I0, int, at least 1" in cli("show space_to_depth").stdout
    assert json.loads(cli("show Sub --json").stdout)["inputs"][1]["convert"] == "T"


def test_list_searches_names_aliases_families_and_descriptions(cli):
    def found(words):
        return [entry["name"] for entry in json.loads(cli(f"list --json {words}").stdout)]

    assert found("SOFTMAX")[0] == "softmax"
    assert "sparse_softmax_cross_entropy_loss_with_logits" in found("softmax loss")
    assert found("squareddifference") == ["squaredsubtract"]
    assert {"gru", "lstmLayer"} < set(found("recurrent"))
    assert "cumsum" in found("running")


@pytest.mark.parametrize(
    "line",
    [
        "infer space_to_depth int8[N,3,H,8] --block-size 2 --data-format NCHW --json",
        "infer --json space_to_depth --block_size=2 int8[N,3,H,8] --data_format 0",
        "infer space_to_depth int8[N,3,H,8] --json --iargs 2 0",
    ],
)
def test_infer_takes_symbols_and_flags_in_any_order(cli, line):
    assert json.loads(cli(line).stdout) == {
        "outputs": [{"shape": ["N", 12, "floor(H/2)", 4], "dtype": "int8"}],
        "constraints": ["Eq(Mod(H, 2), 0)"],
    }


def test_run_saves_the_result_of_a_users_op_even_over_its_input(cli, tmp_path):
    write_scale(tmp_path / "op")
    np.save(tmp_path / "x.npy", np.asfortranarray([[1.0, 2.0], [3.0, 4.0]]))
    cli("run op x.npy -o x.npy --factor -15e-1")
    cli("run scale x.npy --load op -o y")
    assert np.load(tmp_path / "y").tolist() == [[-3, -6], [-9, -12]]


def save_model(folder):
    graph = opreg.Graph()
    graph.output("a=b", abs(graph.placeholder("x", None)))
    graph.save(folder / "model.opreg")


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("run abs n=1.npy -o y=out.npy", "out.npy"),
        ("run abs n=1.npy -o ./y=out.npy", "y=out.npy"),
        ("run model.opreg n=1.npy -o a=b=out.npy", "out.npy"),
        ("run model.opreg x=n=1.npy -o rate=2/out.npy", "rate=2/out.npy"),
    ],
)
def test_an_equals_sign_names_a_tensor_unless_it_is_in_a_path(cli, tmp_path, line, written):
    save_model(tmp_path)
    np.save(tmp_path / "n=1.npy", [-1.0])
    (tmp_path / "rate=2").mkdir()
    cli(line)
    assert np.load(tmp_path / written).tolist() == [1]


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("", 2, "required"),
        ("show ad", 1, "did you mean 'add'"),
        ("show gone/op.toml", 1, "No such file"),
        ("infer add 2 3", 1, "do not broadcast"),
        ("infer add 2x3 3", 1, "'2x3'"),
        ("infer im2col 1,1,4,4 --kernel-size two", 2, "invalid integers value"),
        ("infer abs 2 --bogus 1", 2, "unrecognized arguments"),
        ("run abs gone.npy -o y.npy", 1, "cannot read gone.npy"),
        ("run abs objects.npy -o y.npy", 1, "allow_pickle"),
        ("run abs pickle.npy -o y.npy", 1, "as a .npy file"),
        ("run abs short.npy -o y.npy", 1, "as a .npy file"),
        ("run divide x.npy x.npy -o y.npy", 1, "division by zero"),
        ("run abs x.npy -o y.npy -o z.npy", 1, "has 1 output"),
        ("run abs x.npy -o wrong=out.npy", 1, "its outputs are y, not wrong"),
        ("run model.opreg x.npy -o wrong=out.npy", 1, "the model's outputs are a=b, not wrong"),
        ("run model.opreg wrong=x.npy -o y.npy", 1, "the model's inputs are x, not wrong"),
        ("infer model.opreg wrong=9", 1, "the model's inputs are x, not wrong"),
        pytest.param(f"run abs x.npy -o {'y' * 300}", 1, "name too long", id="long output"),
        pytest.param(f"show {'y' * 300}.toml", 1, "name too long", id="long spec"),
        ("run abs x.npy -o gone/y.npy", 1, "cannot write gone/y.npy"),
        ("run cast x.npy --dtype bfloat16 -o y.npy", 1, "has no bfloat16"),
        ("run abs x.npy -o .", 1, "not a regular file"),
        ("new pyproject", 1, "taken for a tool's settings"),
        ("new pytest", 1, "taken for a tool's settings"),
        ("new add", 1, "already is an op"),
        ("new my-op", 1, "is not a name"),
        ("new taken", 1, "already exists"),
        ("check abs --calls 0", 2, "--calls"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_no_file(cli, tmp_path, line, status, words):
    np.save(tmp_path / "x.npy", np.arange(9))
    np.save(tmp_path / "objects.npy", np.array([Trap()]))
    (tmp_path / "pickle.npy").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "short.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-8])
    (tmp_path / "y.npy").write_text("precious")
    save_model(tmp_path)
    (tmp_path / "taken").write_text("")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert words in cli(line, status).stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_new_op_passes_its_own_tests(cli, tmp_path):
    cli("new cube")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "cube"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "4 passed" in done.stdout


def test_check_reports_the_smallest_call_that_crashes_and_goes_on(cli, tmp_path):
    write_scale(
        tmp_path / "op",
        kernel=SCALE_KERNEL.replace(
            "return", "if (args->y.size > 2) *(volatile int *)8 = 1; return"
        ),
    )
    done = cli("check op log --calls 8 --json", 1)
    crashed, passed = json.loads(done.stdout)
    assert "[crash]: the kernel crashed with SIGSEGV" in crashed["error"]
    assert 'x = np.array([1.0, 2.0, 3.0], "float32")' in crashed["error"]
    assert passed["passed"]
    assert done.stderr == "[1/2] scale ... FAILED\n[2/2] log ... ok\n"


def test_check_gives_up_on_a_kernel_that_never_returns(cli, tmp_path):
    write_scale(tmp_path / "op", kernel=SCALE_KERNEL.replace("return", "for (;;); return"))
    assert "still running after 3 seconds" in cli("check op --timeout 3", 1).stdout


def test_a_new_op_can_take_the_name_of_a_built_in_one_that_gives_way(cli, tmp_path):
    assert "factor" not in cli("show square").stdout
    cli("new square")
    assert "factor" in cli("show square").stdout
    (tmp_path / "square").rename(tmp_path / "sin")
    assert "factor" in cli("show sin").stdout
    (tmp_path / "sin").rename(tmp_path / "relu")
    assert "factor" not in cli("show relu").stdout
    assert "already is an op" in cli("new sin --like cos", 1).stderr
    cli("new cube --like relu")
    cli("check cube --calls 3")


def test_a_folder_with_no_spec_hides_no_op(cli, tmp_path):
    (tmp_path / "sin").mkdir()
    (tmp_path / "sin/pyproject.toml").touch()
    assert cli("infer sin 3").stdout == "float32[3]\n"


def test_a_folder_with_a_reserved_name_must_be_written_as_a_path(cli, tmp_path):
    (tmp_path / "add").mkdir()
    (tmp_path / "add/add.toml").touch()
    assert "write ./add for the folder" in cli("show add", 1).stderr
