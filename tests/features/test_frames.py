import numpy as np
import pytest

from posegp.features import HMAX, AltMoments, SiftGrid, SilhouetteDescriptor
from tests.media import moving_dots


@pytest.mark.parametrize("kind", [HMAX, AltMoments, SiftGrid, SilhouetteDescriptor])
def test_every_transformer_can_give_a_table(kind):
    masks = moving_dots(3, scale=2)[0][..., 0] > 100
    table = kind().set_output(transform="pandas").fit_transform(masks)
    np.testing.assert_array_equal(table, kind().fit_transform(masks))
    assert table.columns.is_unique
