import pytest

import opreg
from opreg import OpSpec, Registry, default_registry
from tests.support import ROOT, SCALE_SPEC, write_scale


def identity(name, **fields):
    return OpSpec(
        name=name,
        inputs=[{"name": "x", "type": "int64"}],
        outputs=[{"name": "y", "type": "int64", "shape": "x.shape"}],
        **{"kernel": lambda x: x} | fields,
    )


def test_every_spec_file_is_an_op_named_after_it():
    assert list(default_registry) == sorted(file.stem for file in ROOT.glob("specs/*/*.toml"))
    assert all(spec.name == name for name, spec in default_registry.items())


def test_an_alias_finds_its_op_before_any_spec_has_been_read(python):
    assert python("import opreg; print(opreg.default_registry['IsMax'].name)") == "ismax"


@pytest.mark.parametrize(("typed", "meant"), [("pow", "Pow"), ("space_to_dept", "space_to_depth")])
def test_an_unknown_name_is_a_key_error_with_a_suggestion(typed, meant):
    assert typed not in default_registry
    with pytest.raises(KeyError, match=f"^unknown op '{typed}'; did you mean '{meant}'"):
        default_registry[typed]


@pytest.mark.parametrize(
    "spec", [identity("add"), identity("Mul"), identity("mine", aliases=["sub"])]
)
def test_a_name_or_alias_in_use_is_an_error(spec):
    with pytest.raises(opreg.OpError, match="already"):
        opreg.register(spec, registry=default_registry.copy())


def test_replacing_an_op_drops_its_aliases_and_leaves_other_registries_alone():
    registry, spec = default_registry.copy(), identity("subtract")
    opreg.register(spec, registry=registry, replace=True)
    assert registry["subtract"] is spec
    assert "Sub" not in registry
    assert default_registry["Sub"] is not spec


def test_an_empty_registry_is_used_and_not_mistaken_for_none():
    with pytest.raises(KeyError):
        opreg.infer("abs", [1.0], registry=Registry())


def test_opreg_ops_follows_a_replacement(scratch_registry):
    opreg.register(identity("mine"))
    assert opreg.ops.mine(3) == 3
    opreg.register(identity("mine", kernel=lambda x: -x), replace=True)
    assert opreg.ops.mine(3) == -3


def test_the_scratch_registry_leaves_nothing_behind(python, tmp_path):
    write_scale(tmp_path)
    (tmp_path / "test_inner.py").write_text(
        "import opreg\n"
        "from opreg.testing import scratch_registry\n"
        "def test_changes(scratch_registry):\n"
        "    opreg.load('scale.toml')\n"
        "    opreg.register_kernel('abs', lambda x: x * 7)\n"
        "    assert opreg.ops.scale and opreg.ops.abs(-1) == -7\n"
    )
    code = """
        import opreg, pytest
        assert pytest.main(["test_inner.py"]) == 0
        print("scale" in opreg.default_registry, hasattr(opreg.ops, "scale"), opreg.ops.abs(-1))
    """
    assert python(code).splitlines()[-1] == "False False 1"


def test_a_folder_loads_whole_or_not_at_all(tmp_path):
    write_scale(tmp_path / "a")
    write_scale(tmp_path / "b", SCALE_SPEC.replace('"scale"', '"add"'))
    registry = default_registry.copy()
    with pytest.raises(opreg.OpError, match="add is already registered"):
        opreg.load(tmp_path, registry=registry)
    assert "scale" not in registry


def test_the_latest_platform_kernel_that_applies_runs(scratch_registry):
    assert opreg.ops.abs([-1.0]) == 1
    opreg.register_kernel("abs", {"python": lambda x: x * 0 + 5, "when": "x.size < 3"})
    opreg.register_kernel("abs", {"python": lambda x: x * 0 + 7, "when": lambda x: x.size == 2})
    assert [opreg.ops.abs([-1.0] * size)[0] for size in (1, 2, 3)] == [5, 7, 1]


def test_a_broken_plugin_is_undone_and_named_while_the_others_work(tmp_path, python):
    write_scale(tmp_path / "ops")
    write_scale(tmp_path / "half", SCALE_SPEC.replace('"scale"', '"half_done"'))
    (tmp_path / "plugs.py").write_text(
        "import opreg\n"
        "def good(): opreg.load('ops')\n"
        "def broken(): opreg.load('half'); raise RuntimeError('no licence')\n"
    )
    metadata = tmp_path / "plugs-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: plugs\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[opreg.plugins]\nbroken = plugs:broken\ngone = missing:x\ngood = plugs:good\n"
    )
    output = python(
        """
        import plugs, opreg
        print(opreg.ops.scale([1.0]), opreg.ops.abs(-1))
        try:
            opreg.ops.half_done
        except AttributeError as error:
            print(error)
        """,
        PYTHONWARNINGS="error",
    )
    assert output.startswith("[2.] 1\nunknown op 'half_done'")
    assert "the plugin broken failed to load: RuntimeError: no licence" in output


def test_a_users_op_keeps_a_name_that_a_later_built_in_op_took(scratch_registry):
    for name in ("gelu", "dot"):
        opreg.register(scratch_registry["abs"].replace(name=name, kernel=lambda x: x * 0 + 7))
        assert getattr(opreg.ops, name)([1.0]) == [7]
        with pytest.raises(opreg.OpError, match="already registered"):
            opreg.register(scratch_registry["abs"].replace(name=name))
    assert opreg.ops.matmul([2], [3]) == 6
