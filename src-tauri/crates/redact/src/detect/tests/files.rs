use super::assert_none;
use crate::detect::{is_secret_file, values_in_file};

#[test]
fn secret_files_are_known_by_their_path() {
    let secret = ".env api/.env.local prod.env tls/a.pem id_rsa .pgpass .npmrc credentials.json \
        config/secrets.yml a.p12 terraform.tfstate.backup .aws/credentials .kube/config";
    let plain = ".env.example id_rsa.pub secrets.py src/key.rs package.json .environment README";
    assert_none(
        secret
            .split(' ')
            .filter(|it| !is_secret_file(it))
            .map(Into::into),
    );
    assert_none(
        plain
            .split(' ')
            .filter(|it| is_secret_file(it))
            .map(Into::into),
    );
}

#[test]
fn only_the_secret_values_are_taken() {
    let value = "k8Jd2pQx7Lm3Zr9w".repeat(2);
    let files = [
        (
            ".env",
            "HOST=localhost\nDEBUG=true\nexport DB_PASS=\"§\" # ours\n",
        ),
        (".env", "MAILER=§\nPORT=8080"),
        (".env", "DATABASE_URL=postgres://app:§@db/shop"),
        ("secrets.yml", "production:\n  user: app\n  token: §\n"),
        (
            "credentials.json",
            "{\"type\":\"user\",\"client_secret\":\"§\"}",
        ),
        (".pgpass", "# note\ndb:*:shop:app:§\n"),
        (".netrc", "machine host\n  login app\n  password §\n"),
        ("a.pem", "-----BEGIN % KEY-----\n§\n-----END % KEY-----\n"),
        ("master.key", "§\n"),
    ];
    for (path, text) in files {
        let text = text.replace('§', &value).replace('%', "PRIVATE");
        assert_eq!(values_in_file(path, &text), [value.as_str()], "{text}");
    }
}
