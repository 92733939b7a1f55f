//! What counts as a secret.

use super::Kind::{Cookie, Password, PrivateKey, Secret, Token};
use super::looks::{is_literal, is_path, is_random, is_sentence, length};
use super::shapes::Shape;
use super::{Found, commands, listed, named, providers};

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

/// A string in a password's place, unless it is a label, a prompt or a message.
fn is_password(value: &str) -> bool {
    let is_text =
        is_sentence(value) || value.ends_with([':', ' ']) || listed("password passwd", value);
    length(value) >= 4 && is_literal(value) && !is_path(value) && !is_text
}

// Parts of patterns. They are macros because `concat!` takes no constants.

/// A string, whose content is the value. Cypress writes a key press into the string.
macro_rules! literal {
    () => {
        r#"b?\\*["']([^\s"'\\,)][^\r\n"'\\]*?)(?:\{enter\})?\\*["']"#
    };
}
/// Any one argument, and the comma after it.
macro_rules! argument {
    () => {
        r#"(?:"[^"\n]*"|[^,;"()\n]|\([^()\n]*\))+,\s*"#
    };
}
/// The end of a selector or a variable that stands for a password field.
macro_rules! password_field {
    () => { r#"(?:passw(?:or)?d|pwd)(?:[ _-]?(?:input|field|box|confirm(?:ation)?|\d))?(?:[\\"'\])}:* ]|/i?|, *\{ *exact: *\w+|, *exact=\w+)*"# };
}
macro_rules! types {
    () => {
        "(?:fill|fill_in|type|send_?keys|set_?value|press_?sequentially)"
    };
}
macro_rules! echo {
    () => { r#"(?:echo|printf) +(?:-[ne]+ +|\\*["']?%s(?:\\+n)?\\*["']? +)?\\*["']?([^\s"'\\|]+)\\*["']?"# };
}
macro_rules! reads_password {
    () => {
        "(?:--(?:password|passphrase|token)-stdin|--with-token|sudo -S|chpasswd|passwd --stdin)"
    };
}
/// From the end of a line to the next command that `set -x` prints, past a log's timestamp.
macro_rules! next_trace {
    () => {
        r"(?:\r?\n|(?:\\r)?\\n)(?:[\d\[][\d:.TZ\] -]*)?\++ "
    };
}

static SHAPES: [Shape; 24] = [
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
        "SET PASSWORD",
        r#"SET PASSWORD (?:FOR \S+ )?= *(?:PASSWORD\()?'([^\s'"\\]+)'"#,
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
    // A password that is piped into a command. `set -x` prints the two on lines of their own.
    Shape::new(
        Password,
        reads_password!(),
        concat!(
            echo!(),
            r"(?: *(?:\\\r?\n *)?\|(?: *\\?\r?\n)?|",
            next_trace!(),
            r")[^|\n]{0,200}?",
            reads_password!()
        ),
        is_literal,
    ),
    // The two lines can come in either order, but any `echo` can follow a command.
    Shape::new(
        Password,
        reads_password!(),
        concat!(
            reads_password!(),
            r"[^|\n\\]*(?:",
            next_trace!(),
            echo!(),
            r#"|<<< *\\*["']?([^\s"'\\]+))"#
        ),
        is_random,
    ),
    // Calls that take a user and then a password.
    Shape::new(
        Password,
        r"(?i)auth|credential|log_?in|sign_?in",
        concat!(
            r"(?i)(?:(?:\b|\\n)(?:log_?in(?:_?as|_?user)?|sign_?in(?:With\w*Password)?|authenticate(?:_?user)?)|(?:basic|digest|proxy|ntlm)_?auth|(?:Network|UsernamePassword|Plain)Credentials?|PasswordAuthentication|\bauth *= *)\(\s*",
            argument!(),
            literal!(),
            r"\s*[,)]"
        ),
        is_password,
    ),
    Shape::new(
        Password,
        r"getConnection\(",
        concat!(
            r"getConnection\(\s*",
            argument!(),
            argument!(),
            literal!(),
            r"\s*\)"
        ),
        is_password,
    ),
    // Calls that are named after the password they take.
    Shape::new(
        Password,
        "(?i)passw|passphrase",
        concat!(
            r"(?i)(?:\.|(?:\b|\\n)(?:set|with|check|verify|hash|make|enter|fill|type)\w*)pass(?:word|wd|phrase)\(\s*",
            literal!(),
            r"(?:\.to\w+\(\))?\s*\)"
        ),
        is_password,
    ),
    // A browser test that fills a password field.
    Shape::new(
        Password,
        "(?i)passw|pwd",
        concat!(
            "(?i)(?:",
            password_field!(),
            r"\s*(?:\.clear\(\)\s*)?\.",
            types!(),
            r"\(|\b",
            types!(),
            r"[( ][^,;\n]*",
            password_field!(),
            r",(?: with:)?)\s*",
            literal!()
        ),
        is_password,
    ),
    // A session cookie that Express has signed.
    Shape::new(Cookie, "s%3A", r"\b(s%3A[\w-]{16,}\.[\w%+/]{20,})", always),
];
