//! The Java adapter, with the real tools. Each run starts a JVM, so there are few.

mod gradle;
mod maven;

use crate::support::{Edit, Home, Project};

pub(crate) const SHIPPING: &str = "src/main/java/shop/Shipping.java";
pub(crate) const SHIPPING_TEST: &str = "src/test/java/shop/ShippingTest.java";
pub(crate) const FAILING_TEST: &str = "shop.ShippingTest::freeFromTheThreshold";
pub(crate) const FIX: Edit<'_> = (SHIPPING, "total > 50", "total >= 50");

const POM: &str = include_str!("../../tools/java/shop/pom.xml");
const SOURCES: [(&str, &str); 2] = [
    (
        SHIPPING,
        include_str!("../../tools/java/shop/src/main/java/shop/Shipping.java"),
    ),
    (
        SHIPPING_TEST,
        include_str!("../../tools/java/shop/src/test/java/shop/ShippingTest.java"),
    ),
];

/// A Maven project with JUnit 4 in which `FAILING_TEST` fails until `FIX`. It needs no `darner
/// prepare`. `files` add to its own, or replace them.
pub(crate) fn shop<'a>(home: &'a Home, files: &[(&str, &str)]) -> Project<'a> {
    home.repository("shop", &[&[("pom.xml", POM)], &SOURCES[..], files].concat())
}
