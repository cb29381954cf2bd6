"""The file itself: what it can hold, and what happens to a damaged or hostile one."""

import errno
import io
import json
import pickle
import random
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from posegp import GPRegressor, load, save
from posegp.storage import FORMAT_VERSION
from posegp.storage.tree import Encoder, decode

X = np.linspace(0, 1, 6)[:, None]


@pytest.fixture
def path(tmp_path):
    save(GPRegressor().fit(X, X[:, 0] ** 2), tmp_path / "model.posegp")
    return tmp_path / "model.posegp"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for entry, data in (entries | {name: change(entries[name])}).items():
            archive.writestr(entry, data)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
LEAVES |= st.floats(width=32).map(np.float32) | hnp.arrays(hnp.integer_dtypes(), (2, 1))
TREES = st.recursive(
    LEAVES,
    lambda t: st.lists(t) | st.tuples(t, t) | st.dictionaries(st.sampled_from(["array", 1]), t),
    max_leaves=8,
)


@given(TREES)
def test_values_keep_their_types(value):
    encoder = Encoder()
    text = json.dumps(encoder.encode(value), allow_nan=False)
    assert repr(decode(json.loads(text), encoder.arrays, FORMAT_VERSION)) == repr(value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": ', b'"version": 9', "version, 9[0-9], is newer.*Upgrade posegp"),
        (b'"posegp-model"', b'"other"', "not a posegp model"),
        (b'"GPRegressor"', b'"subprocess:Popen"', "'subprocess:Popen', which is not a class"),
        (b'"ard"', b'"__class__"', "unknown kind"),
        (b'"model": ', b'"model": ' + b"[" * 10**5, "damaged"),
    ],
    ids=range(5),
)
def test_newer_and_foreign_contents(path, old, new, message):
    rewrite(path, "model.json", lambda text: text.replace(old, new))
    with pytest.raises(ValueError, match=rf"model\.posegp: .*{message}"):
        load(path)


def test_no_pickle_is_ever_run(path, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    rewrite(path, "arrays/0.npy", lambda _: npy(np.array([Trap()])))
    with pytest.raises(ValueError, match="pickled"):
        load(path)
    path.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ValueError, match="not a posegp model"):
        load(path)
    assert not (tmp_path / "ran").exists()


def test_an_array_that_claims_a_terabyte_is_not_allocated(path):
    claim = npy(np.zeros(1)).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }")
    rewrite(path, "arrays/0.npy", lambda _: claim)
    with pytest.raises(ValueError, match="array in it is damaged"):
        load(path)


def test_a_damaged_file_is_refused_or_unchanged(path):
    data, expected, rng = path.read_bytes(), load(path).predict(X), random.Random(0)
    for trial in range(300):
        at = rng.randrange(len(data))
        rest = bytes([data[at] ^ rng.randrange(1, 256)]) + data[at + 1 :] if trial % 3 else b""
        path.write_bytes(data[:at] + rest)
        try:
            model = load(path)
        except ValueError as error:
            assert str(error).startswith(f"Cannot load {path}")
        else:
            np.testing.assert_array_equal(model.predict(X), expected)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_a_failed_save_leaves_the_earlier_file(path, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    before, model = path.read_bytes(), load(path)
    monkeypatch.setattr(np.lib.format, "write_array", fail)
    with pytest.raises(type(fault)):
        save(model, path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
