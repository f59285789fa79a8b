"""The bundled component. Its grammar is tested natively; here it runs on the sandbox's stack."""

import pytest
from harness.plugins import value


@pytest.fixture
def validate(host):
    return lambda formula, **more: value(
        host.call("mortise.formula-tips__validate_formula", {"formula": formula, **more})
    )


def test_a_valid_formula_lists_its_fields(validate):
    report = validate('IF(AND({金额} > 100, OR({VIP}, FALSE)), DATEDIF({入职日期}, TODAY(), "Y") & " 年", "")')
    assert report == {"valid": True, "errors": [], "fields": ["金额", "VIP", "入职日期"], "corrected": None}


def test_positions_count_characters_and_the_fix_is_valid(validate):
    report = validate('IF({金额} > 1，"高", "低")')
    (error,) = report["errors"]
    assert (report["valid"], error["position"], error["length"], error["replacement"]) == (False, 11, 1, ",")
    assert validate(report["corrected"])["valid"]


def test_a_misspelt_field_gets_the_nearest_name(validate):
    (error,) = validate("{Prise} * 2", fields=["Price", "Quantity"])["errors"]
    assert "Price" in error["suggestion"]


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("ABS(1+-", ")"), ('IF({a} = 1 & "x", 1 + 2 * ', ", 0)")])
def test_200_levels_of_nesting_fit_the_stack_and_more_are_refused(validate, opening, closing):
    assert validate(f"{opening * 200}1{closing * 200}")["errors"] == []
    for depth in (201, 2000):
        (error,) = validate(f"{opening * depth}1{closing * depth}")["errors"]
        assert "more than 200 deep" in error["message"]
