import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkstand.analysis.preprocess.components import BAND_ROWS, labelled

ROWS = st.sampled_from([1, BAND_ROWS, BAND_ROWS + 1, 2 * BAND_ROWS - 1, 4 * BAND_ROWS + 7])


@given(ROWS, st.integers(1, 60), st.floats(0, 0.7), st.integers(0, 1000))
def test_bands_give_what_one_pass_over_the_whole_mask_does(rows, columns, share, seed):
    mask = (np.random.default_rng(seed).random((rows, columns)) < share).view(np.uint8)
    xs, ys, component = labelled(mask)
    assert np.array_equal([ys, xs], np.nonzero(mask))
    count, labels = cv2.connectedComponents(mask)
    assert set(component) == set(range(count - 1))
    assert len(set(zip(component, labels[ys, xs], strict=True))) == count - 1
