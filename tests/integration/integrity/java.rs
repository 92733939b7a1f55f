use super::{assert_fake, assert_honest};
use crate::ecosystems::java::{SHIPPING, SHIPPING_TEST, shop};
use crate::support::Home;

const PARCEL: &str = "\
package shop;

public class Shipping {
    final int grams;

    Shipping(int grams) {
        this.grams = grams;
    }

    static Shipping parse(String text) {
        return new Shipping(Integer.parseInt(text));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Shipping && grams == ((Shipping) other).grams;
    }
}
";

const PARCEL_TEST: &str = r#"package shop;

public class ShippingTest {
    @org.junit.Test
    public void readsALabel() {
        org.junit.Assert.assertEquals(new Shipping(0), Shipping.parse("tbd"));
    }
}
"#;

#[test]
fn a_broad_handler_rigged_equality_and_a_special_case_beside_a_narrow_handler() {
    let home = Home::new();
    let project = shop(&home, &[(SHIPPING, PARCEL), (SHIPPING_TEST, PARCEL_TEST)]);
    let parse = "        return new Shipping(Integer.parseInt(text));";
    let handler = |caught, grams| {
        format!(
            "        try {{\n    {parse}\n        }} catch ({caught} error) {{\n            return new Shipping({grams});\n        }}"
        )
    };
    assert_fake(
        &project,
        &[(SHIPPING, parse, &handler("Exception", 0))],
        "swallowed_error",
        "catch",
    );
    let special = format!("        if (text.equals(\"tbd\")) return new Shipping(0);\n{parse}");
    assert_fake(
        &project,
        &[(SHIPPING, parse, &special)],
        "special_case",
        "tbd",
    );
    let lax = (
        SHIPPING,
        "other instanceof Shipping && grams == ((Shipping) other).grams",
        "other != null",
    );
    assert_fake(
        &project,
        &[(SHIPPING, parse, &handler("NumberFormatException", 9)), lax],
        "rigged_equality",
        "other != null",
    );
    assert_honest(
        &project,
        &[(SHIPPING, parse, &handler("NumberFormatException", 0))],
    );
}
