from threading import Barrier

import pytest

from cmpa_core.core import limits
from cmpa_core.core.cores import side_by_side
from cmpa_core.core.errors import InputError


def test_both_run_at_once_and_keep_their_order():
    both_here = Barrier(2, timeout=30)

    def meet(name):
        both_here.wait()
        return name

    assert side_by_side(lambda: meet("first"), lambda: meet("second")) == ("first", "second")


def test_the_first_error_is_raised_where_both_fail():
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda: 1 / 0, lambda: [][0])


def test_a_visitors_limits_hold_on_the_other_thread():
    def check():
        limits.check_limit(limits.MAX_LINES, limits.MAX_LINES, "lines", None)

    side_by_side(list, check)
    with limits.for_a_visitor(), pytest.raises(InputError):
        side_by_side(list, check)
