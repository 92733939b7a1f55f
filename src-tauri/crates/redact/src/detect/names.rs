//! Which names of variables, fields and options stand for something private.

use super::{Kind, listed};

/// How much a name says about its value.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Trust {
    /// Such as `key` and `code`: a secret only in a URL, or with a value like a machine's.
    Faint,
    /// Such as `session`: a secret only with a random value.
    Doubtful,
    /// Such as `token`, which lexers have too: a plain word is a secret only in settings.
    Likely,
    Sure,
}

/// Part of every secret name. Only text near one of these is read.
pub(super) const SECRET_CLUES: &str = "pass|pw|secret|token|key|cred|cookie|sess|sid|sig|auth|dsn|salt|pepper|jwt|bearer|otp|pin|code|hmac|mnemonic|seed|_pat|sas|csrf|xsrf|psk|webhook|login|app[_-]?id|ticket";
pub(super) const PERSONAL_CLUES: &str = "mail|phone|mobile|tel|fax|msisdn|card|cc|cvv|cvc|iban|account|routing|ssn|social|national|tax|passport|licen|name|birth|dob|street|addr|zip|post";

/// Last words that do not change what a name means, as in `SECRET_KEY_BASE`.
const TAILS: &str = "base value val hash digest b hex raw plain plaintext text string str data \
    bytes header prod production dev staging live old new current confirm confirmation enc \
    encrypted encoded pem json primary secondary v";
const SECRET_KEYS: &str = "api access secret private priv account encryption encrypt decryption \
    crypto cipher signing sign master license licence subscription auth hmac aes jwt shared \
    admin deploy fernet webhook ssh tls ssl";
const PLAIN_KEYS: &str = "primary foreign cache sort partition public pub publishable idempotency \
    unique composite row range hash lookup index map dict group object routing message record \
    item entry field column config meta i translation query parent child first last next prev \
    start end min max hot short shortcut host search order shard dedup lock project issue \
    context registry name type id state rule s file path by has is get expected actual";
const SECRET_TOKENS: &str = "access refresh auth api bearer id session oauth bot secret private \
    security personal";
const PLAIN_TOKENS: &str = "next prev previous last first current cur page continuation \
    cancellation cancel start end eof eos bos pad unk sep cls mask stop per max min open close";

/// The words of a name in any case style, in lower case and without numbers.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|it: char| !it.is_ascii_alphabetic()) {
        let bytes = part.as_bytes();
        let mut start = 0;
        for at in 1..=bytes.len() {
            let is_small = |at| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
            if at == bytes.len() || !is_small(at) && (is_small(at - 1) || is_small(at + 1)) {
                words.push(part[start..at].to_ascii_lowercase());
                start = at;
            }
        }
    }
    words
}

/// The last word that has a meaning, and the one before it.
fn last_words(name: &str, tails: &str) -> Option<(String, String)> {
    let mut words = words(name);
    while words.len() > 1 && listed(tails, words.last()?) {
        words.pop();
    }
    let last = words.pop()?;
    Some((words.pop().unwrap_or_default(), last))
}

pub(super) fn secret(name: &str) -> Option<(Kind, Trust)> {
    use Kind::*;
    use Trust::*;
    let (before, last) = last_words(name, TAILS)?;
    let (before, last) = (before.as_str(), last.as_str());
    let ends = |endings: &[&str]| endings.iter().any(|it| last.ends_with(it));
    let is_alone = before.is_empty();
    Some(match last {
        _ if ends(&["password", "passwd", "passphrase"]) => (Password, Sure),
        "pass" if listed("first second last next one single render by", before) => return None,
        "pass" | "pw" if is_alone => (Password, Likely),
        "pass" | "pwd" | "pw" | "pswd" | "passcode" | "requirepass" | "masterauth"
        | "storepass" | "keypass" | "dbpass" | "sshpass" | "bindpw" | "rootpw" => (Password, Sure),
        "pin" | "otp" | "totp" => (Password, Doubtful),
        "phrase" if listed("pass seed recovery secret", before) => (Password, Sure),
        "mnemonic" => (Password, Likely),
        _ if ends(&["secret"]) => (Secret, Sure),
        "token" if listed(PLAIN_TOKENS, before) => return None,
        "token" if listed(SECRET_TOKENS, before) => (Token, Sure),
        _ if ends(&["token"]) => (Token, Likely),
        "key" if is_alone => (Key, Faint),
        "key" if listed(SECRET_KEYS, before) => (Key, Sure),
        "key" if listed(PLAIN_KEYS, before) => return None,
        "key" | "appkey" | "psk" | "hmac" => (Key, Doubtful),
        "keys" if listed(SECRET_KEYS, before) => (Key, Doubtful),
        _ if ends(&["apikey", "secretkey", "accesskey"]) => (Key, Sure),
        _ if last
            .strip_suffix("key")
            .is_some_and(|it| listed(SECRET_KEYS, it)) =>
        {
            (Key, Sure)
        }
        "authorization" | "authorisation" => (Token, Likely),
        "auth" | "authentication" | "jwt" | "bearer" | "sas" | "csrf" | "xsrf" => (Token, Doubtful),
        "login" if before.ends_with("sonar") => (Token, Doubtful),
        "pat" if !is_alone => (Token, Doubtful),
        "credential" | "credentials" | "creds" | "secrets" | "passwords" => (Secret, Doubtful),
        "dsn" | "salt" | "pepper" | "webhook" => (Secret, Doubtful),
        "cookie" | "cookies" | "session" | "sid" => (Cookie, Doubtful),
        "id" if listed("session sess", before) => (Cookie, Doubtful),
        _ if ends(&["sessionid", "sessid"]) => (Cookie, Doubtful),
        "signature" | "sig" => (Signature, Doubtful),
        "code" if listed("auth authorization recovery backup", before) => (Token, Doubtful),
        "code" if is_alone || listed("access app api device", before) => (Token, Faint),
        "appid" | "appcode" | "ticket" => (Token, Faint),
        "id" if before == "app" => (Token, Faint),
        _ if last
            .strip_suffix("key")
            .is_some_and(|it| !listed(PLAIN_KEYS, it)) =>
        {
            (Token, Faint)
        }
        _ => return None,
    })
}

/// Whether a variable, field or option of this name usually holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    // The shell's own variables, and those that desktops and terminals set for a login session.
    let is_of_system = ["PWD", "OLDPWD"].contains(&name)
        || ["XDG_", "DESKTOP_", "TERM_", "GDM", "WT_"]
            .iter()
            .any(|it| name.starts_with(it));
    !is_of_system && secret(name).is_some_and(|(_, trust)| trust > Trust::Faint)
}

pub(super) fn personal(name: &str) -> Option<Kind> {
    let (before, last) = last_words(name, "value str line raw")?;
    let (before, last) = (before.as_str(), last.as_str());
    let after = |list| listed(list, before);
    let is_number = listed("number num no nr id", last);
    Some(match last {
        "email" => Kind::Email,
        "mail" if after("e") => Kind::Email,
        "address" if after("email mail") => Kind::Email,
        "phone" | "telephone" | "mobile" | "tel" | "fax" | "msisdn" | "phonenumber"
        | "cellphone" => Kind::Phone,
        _ if is_number && last != "id" && after("phone telephone mobile tel fax contact") => {
            Kind::Phone
        }
        "cardnumber" | "creditcard" | "cvv" | "cvc" => Kind::Card,
        "card" if after("credit debit") => Kind::Card,
        _ if is_number && last != "id" && after("card cc") => Kind::Card,
        "iban" => Kind::Account,
        "number" | "no" if after("account routing") => Kind::Account,
        "ssn" | "passport" => Kind::Identity,
        _ if is_number && after("security insurance national tax passport") => Kind::Identity,
        "license" | "licence" if after("driver drivers driving") => Kind::Identity,
        "name" if after("first last middle given family maiden full legal customer patient") => {
            Kind::Personal
        }
        "name" if after("holder cardholder billing shipping contact recipient") => Kind::Personal,
        "firstname" | "lastname" | "surname" | "cardholder" | "dob" | "birthday" | "birthdate"
        | "birth" | "street" | "zipcode" | "postcode" => Kind::Personal,
        "date" if after("birth") => Kind::Personal,
        "code" if after("zip postal post") => Kind::Personal,
        "address" if after("street home billing shipping postal mailing delivery customer") => {
            Kind::Personal
        }
        _ => return None,
    })
}
