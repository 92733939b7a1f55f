use super::{assert_none, cases, masked};
use crate::detect::personal_data;

/// What must be found stands between `«` and `»`.
pub(super) const CASES: &str = r#"
cannot charge «erika.m@customer.example» with card «4111111111111111»
GET /users?email=«erika%40customer.example»&page=2
card «5555 5555 5555 4444» 12 or «3782-822463-10005»
to «DE89 3704 0044 0532 0130 00» EUR, «GB82WEST12345698765432»
call «+49 30 901820», «+14155550132», «(415) 555-0132» or «020 7946 0958»
phone=«4155550132» ssn «078-05-1120»
from «203.0.113.57»:443 and «2a02:8108:1:2::7»
{"first_name": "«Erika»", "dateOfBirth": "«1964-08-12»", "cvv": "«123»"}
Customer(lastName=«Müller», street=«12 Main St», id=4)
{FirstName:«Erika» LastName:«Gabler»}
<surname>«Gabler»</surname>
git@git.example:shop.git package@1.2.3 Object@1b6d3586 icon@2x.png
postgres://app:[REDACTED]@db.example/shop
at 1700000000000 20261231151126 2026-12-31 15:11:26 +0100 4111111111111112 0.4111111111111111
127.0.0.1 10.1.2.3 192.168.0.1 ::1 1.2.3.4 Chrome/120.0.60.71 version 21.0.4.7
User(first_name=first_name, phone=self.phone, email=email)
    last_name: String,
    first_name = models.CharField(max_length=30)
"#;

#[test]
fn personal_data_is_found_and_nothing_else() {
    assert_none(cases(CASES).filter_map(|case| {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts
            .map(|(at, it)| if at % 2 == 0 { it } else { "?" })
            .collect();
        let result = masked(&case.replace(['«', '»'], ""), personal_data, "?");
        (result != expected).then_some(result)
    }));
}
