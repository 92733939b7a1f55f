//! What counts as a secret.

use super::Kind::{Cookie, Password, PrivateKey, Secret, Token};
use super::looks::{is_literal, is_random};
use super::shapes::Shape;
use super::{Found, commands, named, providers};

pub(super) fn find(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = SHAPES.iter().flat_map(|it| it.find(text)).collect();
    found.extend(named::secrets(text));
    found.extend(commands::find(text));
    found.extend(providers::find(text));
    found
}

fn always(_: &str) -> bool {
    true
}

/// Code that only looks for the two markers has no key between them.
fn holds_key(block: &str) -> bool {
    block.split([' ', '\n', '\\']).any(|it| it.len() >= 24)
}

static SHAPES: [Shape; 19] = [
    Shape::new(
        PrivateKey,
        "PRIVATE KEY",
        r#"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----[^"']*?-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)"#,
        holds_key,
    ),
    // A key that was cut short, or is spread over several string literals.
    Shape::new(
        PrivateKey,
        "PRIVATE KEY",
        r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\+[rn"])+([A-Za-z0-9+/=]{16,}(?:(?:[\s"'+,]|\\+[rn"])+[A-Za-z0-9+/=]{16,})*)"#,
        always,
    ),
    // A whole PEM file in base64, as in a Kubernetes secret.
    Shape::new(
        PrivateKey,
        "LS0tLS1CRUdJTi",
        r"(LS0tLS1CRUdJTi(?:BQUklWQVRF|BSU0EgUFJJVkFU|BFQyBQUklWQVRF|BPUEVOU1NI)[A-Za-z0-9+/=]{20,})",
        always,
    ),
    // The user part of a URL: a password, or a token in place of the user.
    Shape::new(
        Password,
        r":\\?/\\?/",
        r#":\\?/\\?/[^\s/:"'\\]*:([^\s/"'\\]+)@"#,
        is_literal,
    ),
    Shape::new(
        Token,
        "://",
        r"://([\w-]{16,})(?::|:x-oauth-basic)?@",
        is_random,
    ),
    // Connection strings of Go's MySQL driver and of Oracle.
    Shape::new(
        Password,
        r"@(?:tcp|unix)\(|oracle:|sqlplus",
        r#"\w:([^\s:"'\\]+)@(?:tcp|unix)\(|(?:oracle:\w+:|sqlplus +(?:-\w+ +)?)\w+/([^\s"'\\@]+)"#,
        is_literal,
    ),
    // Whoever knows the address of a webhook can use it.
    Shape::new(
        Secret,
        "(?i)hook",
        r#"(?i)(?:://hooks\.[\w.-]+/\w+|://[\w.:/-]*/(?:web)?hooks?(?:b2)?)/([\w@/-]{20,})"#,
        is_random,
    ),
    Shape::new(
        Token,
        "(?i)bearer |basic ",
        r"(?:[Bb]earer +([\w.~+/-]{12,}=*)|Basic +([A-Za-z0-9+/]{12,}=*))",
        is_random,
    ),
    // SQL.
    Shape::new(
        Password,
        "(?i)identified |password ",
        r#"(?:(?i:identified +(?:with +\w+ +)?(?:by|as)(?: +password)?|(?:with|encrypted|login|(?:user|role) +\S+) +password)|PASSWORD) +[NE]?\\*['"]([^\s'"\\,)][^\r\n'"\\]*)\\*['"]"#,
        is_literal,
    ),
    Shape::new(
        Password,
        "IDENTIFIED BY",
        r"IDENTIFIED BY +([\w#$]+)",
        is_random,
    ),
    // Password hashes, in the formats of crypt, Django, Werkzeug, LDAP and PostgreSQL.
    Shape::new(
        Password,
        r"\$(?:2[abxy]|[156y]|apr1|argon2|scrypt|pbkdf2)|pbkdf2|scrypt:|SHA\}|SCRAM-",
        r"((?:\$(?:2[abxy]|[156y]|apr1|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]*)\$|pbkdf2_sha\d+\$|(?:pbkdf2:sha\d+|scrypt):\d|\{S?SHA\}|SCRAM-SHA-256\$)[\w$./+=,:]{19,}[\w./+=])",
        is_random,
    ),
    // A user and a password that are given together, without a name for the password.
    Shape::new(
        Password,
        r"(?i)auth|credential|login\(",
        r#"(?i)(?:auth|credentials?|login|authenticationtoken)["']?(?: *[=:] *[(\[]|\()\\*["'][^\s"']+["'], *\\*["']([^\s"'\\]+)\\*["']"#,
        is_random,
    ),
    Shape::new(
        Password,
        r"getConnection\(|SET PASSWORD",
        r#"getConnection\([^,\n]{1,200}, *[^,\n]{1,60}, *\\*"([^\s"\\]+)\\*"|SET PASSWORD (?:FOR \S+ )?= *(?:PASSWORD\()?'([^\s'"\\]+)'"#,
        is_literal,
    ),
    // Commands that take a password by its position.
    Shape::new(
        Password,
        "vault login|htpasswd -|rabbitmqctl|lftp ",
        r#"(?:vault login +|htpasswd +-\w*b\w* +\S+ +\S+ +|rabbitmqctl +(?:add_user|change_password) +\S+ +|lftp +-u +[\w.@-]+,)'?([^\s"'\\-][^\s"'\\]{5,})"#,
        is_literal,
    ),
    // Links that let a user in, and the address of a Telegram bot.
    Shape::new(
        Token,
        "reset|/verify|/confirm|/invit|/magic|/activate",
        r"/(?:[a-z]+[_-])?(?:reset|verify|confirm|invite|invitation|magic|activate)(?:[_-][a-z]+)?/([\w-]{20,})(?:[^\w./-]|/?$|/\s)",
        is_random,
    ),
    Shape::new(Token, r"/bot\d", r"/bot\d{6,}:([\w-]{20,})", is_random),
    // A line of `.pgpass`.
    Shape::new(
        Password,
        ":[56]432:",
        r#"[\w*]:[56]432:[\w*-]+:[\w*-]+:([^\s"'\\]+)"#,
        is_literal,
    ),
    // A password that is piped into a command.
    Shape::new(
        Password,
        "-stdin|sudo -S|--with-token|chpasswd",
        r#"(?:echo|printf) +(?:-n +)?\\*["']?([^\s"'\\|]+)\\*["']? *\| *(?:sudo -S|chpasswd|[^|\n]{0,120}(?:--password-stdin|--with-token))"#,
        is_literal,
    ),
    // A session cookie that Express has signed.
    Shape::new(Cookie, "s%3A", r"\b(s%3A[\w-]{16,}\.[\w%+/]{20,})", always),
];
