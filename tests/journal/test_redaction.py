import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whydone.journal import redaction
from whydone.journal.redaction import REDACTED, find_secrets, redact_and_locate_secrets, redact_secrets, values


def generate_random_string(length, alphabet=string.ascii_letters + string.digits):
    """Fake secrets are generated at run time, so that secret scanners do not flag this file."""
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX_KEY = generate_random_string(32, "0123456789abcdef")
PEM_BEGIN, PEM_END = (f"-----{marker} RSA PRIVATE" + " KEY-----" for marker in ("BEGIN", "END"))
PEM_LINES = [PEM_BEGIN, generate_random_string(64), generate_random_string(63) + "+", "Ab==", PEM_END]

PATTERN_SECRETS = [
    ("GitHub token", "ghp_" + generate_random_string(36)),
    ("GitHub token", "ghs_" + generate_random_string(36)),
    ("GitHub token", f"github_pat_{generate_random_string(22)}_{generate_random_string(59)}"),
    ("GitLab token", "glpat-" + generate_random_string(20)),
    ("npm token", "npm_" + generate_random_string(36)),
    ("PyPI token", "pypi-AgE" + generate_random_string(90)),
    ("AWS access key", "AKIA" + generate_random_string(16).upper()),
    ("AWS access key", "ASIA" + generate_random_string(16).upper()),
    ("Google API key", "AIza" + generate_random_string(35)),
    ("Google OAuth secret", "GOCSPX-" + generate_random_string(28)),
    ("Slack token", f"xoxb-{generate_random_string(12, string.digits)}-{generate_random_string(24)}"),
    ("Stripe key", "sk_live_" + generate_random_string(24)),
    ("Stripe key", "whsec_" + generate_random_string(32)),
    ("Anthropic key", f"sk-ant-api03-{generate_random_string(40)}_{generate_random_string(50)}"),
    ("OpenAI key", "sk-" + generate_random_string(48)),
    ("OpenAI key", f"sk-proj-{generate_random_string(7)}-{generate_random_string(60)}"),
    ("Hugging Face token", "hf_" + generate_random_string(34)),
    ("SendGrid key", f"SG.{generate_random_string(22)}.{generate_random_string(43)}"),
    ("Vault token", "hvs." + generate_random_string(30)),
    ("Telegram bot token", f"{generate_random_string(9, string.digits)}:AA{generate_random_string(33)}"),
    ("age secret key", "AGE-SECRET-KEY-1" + generate_random_string(58).upper()),
    ("JWT", f"eyJ{generate_random_string(20)}.eyJ{generate_random_string(40)}.{generate_random_string(43)}"),
    ("private key", "\n".join(PEM_LINES)),
    ("private key", "\r\n".join(PEM_LINES)),
    ("private key", "\\n".join(PEM_LINES)),
    ("private key", "\n> ".join(PEM_LINES)),
    ("private key", " ".join(PEM_LINES)),
    ("private key", "\n".join(PEM_LINES[:3])),
    ("private key", "\n".join([PEM_BEGIN, "Proc-Type: 4,ENCRYPTED", "", *PEM_LINES[1:]])),
]

# Pairs of (template, secret); @@ is the placeholder for the secret.
CONTEXT_SECRETS = [
    ("DB_PASSWORD=@@", "hunter2"),
    ("Set DB_PASSWORD=@@, then restart.", "swordfish"),
    ("Run `PGPASSWORD=@@ psql` first", "p@ss&w0rd;x"),
    ("export SMTP_PASS='@@'", "two words"),
    ("DB_PASSWORD=@@", "abc(123)def"),
    ("API_TOKEN=@@", "abc.def123"),
    ("API_KEY=@@", "ABC123_XYZ789"),
    ('"password": "@@"', "mysecretpassword"),
    ("client_secret: @@", "super-secret-value"),
    ("Use password=@@ to log in", "swordfish"),
    ("Bearer @@", "abc123def456"),
    ("Authorization: token @@", HEX_KEY),
    ("JWT_SECRET=@@", "supersecret"),
    ("API_KEY_PROD=@@", "abc123"),
    ("MAILGUN_KEY=@@", HEX_KEY),
    ("AWS_SECRET_ACCESS_KEY=@@", f"/{generate_random_string(19)}+{generate_random_string(19)}"),
    ("aws_secret_access_key = @@", f"{generate_random_string(13)}/{generate_random_string(26)}"),
    ("HEROKU_API_KEY=@@", "3f2b8c1e-9d4a-4e7b-8a6c-1f0e9d8c7b6a"),
    ('{"password": "@@", "user": "app"}', "correct horse"),
    ('{"password":"@@"}', 'quo\\"ted'),
    ('{\\"clientSecret\\": \\"@@\\"}', "correct horse"),
    ("api_key: @@", HEX_KEY),
    ("The API key: @@.", HEX_KEY),
    ("X-Api-Key: @@", HEX_KEY),
    ("**Password:** `@@`", "hunter2"),
    ("db:\n  password: @@\n  port: 5432", "swordfish"),
    ("db:\r\n  POSTGRES_PASSWORD: @@\r\n", "swordfish"),
    ("MYSQL_ROOT_PASSWORD: @@", "S3cr3t.Pa55"),
    ("password: @@", "jo.doe1985"),
    ("password: @@)", "Summer(2024"),
    ("POSTGRES_PASSWORD: @@  # production", "supersecret"),
    ("- password: @@", "swordfish"),
    ("JWT_SECRET: @@", "changeMeInProduction"),
    ("PASSWORD_ADMIN=@@", "S3cretPw99"),
    ("SECRET_KEY_PROD_EU=@@", HEX_KEY),
    ("client_secret: |\n  @@\n", HEX_KEY),
    ("SECRET_KEY=@@", "a1b*c&d=ef!9x#k2@q-7z&m=+w0"),
    ("postgres://app:@@@host", "p/ss9Word"),
    ("spring.datasource.password=@@", "swordfish"),
    ('password: str = "@@"', "swordfish"),
    ('os.environ["API_TOKEN"] = "@@"', "abc123def"),
    ("'password' => '@@',", "swordfish"),
    ('password = "@@', "hunter2"),
    ("mysql --password=@@ app", "swordfish"),
    ("Server=db;Password=@@;Database=app", "swordfish"),
    ("https://example.com/?access_token=@@&page=2", HEX_KEY),
    ('token: "see DB_PASSWORD=@@ there"', "hunter2"),
    ("//registry.example.com/:_authToken=@@", HEX_KEY),
    ("postgres://app:@@@db.example.com:5432/app", "hunter2"),
    ("redis://:@@@cache", "p@ss:word"),
    ("Authorization: Bearer @@", "abc123"),
    ("https://discord.com/api/webhooks/123456789012345678/@@", generate_random_string(68)),
    ("Sent Bearer @@.", generate_random_string(30)),
    ('-H "Authorization: Basic @@"', generate_random_string(22) + "=="),
    (
        "https://hooks.slack.com/services/@@",
        f"T{generate_random_string(8)}/B{generate_random_string(9)}/{generate_random_string(24)}",
    ),
]

# Made-up secrets, delimited by guillemets.
DELIMITED_SECRETS = [
    "The database password is\n«Fake9Qz77x» for now.",
    "- The password for the\n  replica\n  is «Fake9Qz77x».",
    "The password is:\n\n```text\n«Fake9Qz77x»\n```",
    "The admin password was changed from «FakeOld1!x» yesterday.",
    "We changed the password from [REDACTED] to «FakeNew2!y».",
    "«Fake9-Qz77x» is the root password.",
    "htpasswd -b .htpasswd admin «Fake9Qz77x»",
    "Send `AUTH «Fake9Qz77x»` first",
    "The staging password is «Tr0ub4dor&3».",
    "Our wifi password was «Maple-Leaf-77» until May.",
    "The API key is «k9Xv2LmQ7pRt4Zw8Yb3N».",
    'The password for the replica is "«orange tiger lamp»".',
    "Changed the admin password to «Wint3r!sComing» yesterday.",
    "| Grafana password | «Gr4fana!x» |",
    "| User | Password |\n|---|---|\n| qa | «Qa2026pass!» |",
    "Sign in as demo@example.invalid / «Dem0-Pass9»",
    "Das Passwort ist «Geheim2026x».",
    "数据库密码是 «Mima2026abc»",
    "The passphrase is «blue-cactus-river-42».",
    "Ops sent a new token, «9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a9c», for the sandbox.",
    "The root password on the NAS is «hunter22».",
    "The password is «marmalade».",
    "Use «Zq8!rTv2x» as the password.",
    "The client secret is now «Qx7~Lm2Np9Rs4Tu6Vw8Yz».",
    "The PIN for the keystore is «482913».",
    "mysql -u root -p«R00tpw99» shop",
    "mysqldump -h db -p'«dump pw 1»' shop",
    "curl -s -u deploy:«Depl0yPw» https://ci.example.invalid",
    'curl --user "api:«key-3ax6xnjp29jd6fds4gc373sgvjxteol0»" https://x.invalid',
    "docker login -u ci -p «D0ckerHub9» reg.invalid",
    "mongosh --username app --password «mongoPass» db",
    "tool sync --api-key «a8f3k2m9x7q1w5e4»",
    "keytool -list -storepass «Chang3Me»",
    "openssl pkcs12 -export -passout pass:«Exp0rtPw»",
    "sqlcmd -S db -U sa -P «Str0ng!Pw»",
    "ldapsearch -x -D cn=admin -w «Ld4pPw77»",
    "gh secret set DEPLOY_TOKEN --body «t7y3u9i1o5p2a8s4d6»",
    "aws configure set aws_secret_access_key «wJa1rXUtnF3MI/K7MD3NG/bPxRf1CYzzq8Lm2Np9»",
    "Set-Cookie: connect.sid=«s%3Aa8f3k2m9x7q1w5e4r6t8»; Path=/",
    "X-Auth-Token: «7c9b1d3f5e7a9c2e4a6b»",
    "Authorization: ApiKey «bXk6a2V5OTk4ODc3NjY1NQ==»",
    "PRIVATE-TOKEN: «a8F3k2M9x7Q1w5E4r6T8»",
    "git clone https://«a8f3k2m9x7q1w5e4r6t8y0u2»@git.example.invalid/a.git",
    "https://b.s3.invalid/f?X-Amz-Expires=60&X-Amz-Signature=«5e7a9c2e4a6b7c9b1d3f5e7a9c2e4a6b»",
    "SENTRY_DSN=https://«5e7a9c2e4a6b7c9b1d3f5e7a9c2e4a6b»@o1.ingest.invalid/2",
    "https://fn.invalid/api/run?code=«Zx8Qw2Er4Ty6Ui8Op0As2Df4Gh6==»",
    "jdbc:oracle:thin:hr/«Hr2026pw»@//db.invalid:1521/xe",
    "app:«myGoPw»@unix(/tmp/mysql.sock)/app",
    "Driver={ODBC};UID=sa;PWD=«OdbcPw»;",
    "host=db user=app password=«libpqPw» sslmode=require",
    "mongodb+srv://app:«M0ngo%40pw»@c.invalid/db",
    "ALTER ROLE app WITH ENCRYPTED PASSWORD '«rolepass»';",
    "CREATE USER hr IDENTIFIED BY «Oracle_Pw1»;",
    "ALTER USER a IDENTIFIED WITH mysql_native_password BY '«nativePw»';",
    "SET PASSWORD FOR 'a'@'%' = '«SetPw123»';",
    '- name: DB_PASSWORD\n  value: "«kubePw»"',
    "- name: API_TOKEN\n  value: «t7y3u9i1o5p2»",
    "stringData:\n  password: «KubeSecretPw»",
    "data:\n  password: «c3VwZXJzZWNyZXQ=»",
    "<ApiKey>«a8f3k2m9x7q1w5e4»</ApiKey>",
    '<property name="db.password" value="«springPw»"/>',
    '<property name="hibernate.connection.password">«hibPw12»</property>',
    "machine h.invalid\n  login me\n  password «netrcword»",
    'requests.get(url, auth=("admin", "«reqPw123»"))',
    "requirepass «r3disConf»",
    'ds.setPassword("«javaPw1»");',
    'storePassword "«gradlePw1»"',
    '{"auths": {"r.invalid": {"auth": "«Y2k6ZG9ja2VycHc5OQ==»"}}}',
    "SECRET = «swordfish»",
    "db.invalid:5432:app:app:«PgpassPw1»",
    "The SMTP password is «Mail3r#2026», per Dana.",
    "Staging DB password: «stagingDbPass1»",
    "It only works with the password «Adm1nadm1n».",
    "We use the API key «AbCdEf123456GhIjKl» for the geocoder.",
    "The old signing secret («4be1c07a9d3f42e8b6a1») leaked.",
    "My token is «abcd1234efgh5678».",
    "The default password is «raspberry».",
    "Username qa, password «Qa-test-2026».",
    "- Password - «N0tS0Secure»",
    "The test account uses qa@example.invalid with pw «Blue42sky».",
    "Le mot de passe est «Bonjour2026».",
    "I set REDIS_PASSWORD to `«redisword»` locally.",
    "The key for the weather API is «0a1b2c3d4e5f60718293a4b5c6d7e8f9».",
    "Creds: root/«Toor1234»",
    'psql "postgresql://u:«PgPass»@h/db"',
    "mysql -h db -uroot -p«secretword» -e 'select 1'",
    "helm install x --set auth.password=«HelmPw1»",
    "gh auth login --with-token «f3a9c1e7b5d2f8a4c6e0»",
    "wget --http-password «Wg3tPw» https://x.invalid",
    "curl -X POST \\\n  -u admin:«CurlMulti1» \\\n  https://x.invalid",
    "az login -u me -p «AzurePw9»",
    "echo «D0ckerStdin» | docker login --password-stdin",
    "curl -b 'session=«eyJ1c2VyIjo0Mn0abc123XYZ»' https://x.invalid",
    "Cookie: theme=dark; remember_token=«a8f3k2m9x7q1w5e4r6»",
    "Proxy-Authorization: Basic «dXNlcjpwYXNzMTIz»",
    "Ocp-Apim-Subscription-Key: «5e7a9c2e4a6b7c9b1d3f»",
    "https://x.invalid/hook?token=«Zx8Qw2Er4Ty6»&a=1",
    "https://x-access-token:«a8f3k2m9x7q1»@git.invalid/a",
    "Server=db;User Id=sa;Password=«My Pass 1»;",
    "Endpoint=sb://x.invalid/;SharedAccessKeyName=r;SharedAccessKey=«Zx8Qw2Er4Ty6Ui8Op0As2Df4Gh6=»",
    "create role app login password '«lowerSql1»';",
    "CREATE LOGIN app WITH PASSWORD = '«MsSql!234»';",
    "env:\n- name: SMTP_PASSWORD\n  value: «smtpPass»",
    '{"name": "API_KEY", "value": "«a8f3k2m9x7q1»"}',
    "<db:Password>«xmlword»</db:Password>",
    '<entry key="ldap.secret">«Ld4pSecret»</entry>',
    "ENV API_TOKEN «t0k3nValue99»",
    "machine api.invalid password «Netrc99» login me",
    'mysqli_connect("db", "root", "«PhpPw123»");',
    "spring:\n  datasource:\n    password: «SpringBootPw»",
    'psk="«WifiPsk2026»"',
    "Password: «Marmalade»",
    "smbclient //host/share -U bob%«SmbPw123»",
    "ENV SECRET_KEY «imageSigningKey»",
    "db:\n  password: «blueYamlPw»",
]

LOOKALIKES = [
    "The token is base64url-encoded.",
    "secret: Uint8Array",
    "Zxcvbn4 is the password meter.",
    "The password is\n\nStep2b comes next",
    "The password is hashed with Argon2id before it is stored.",
    "The password is base64-encoded in transit.",
    "The password is URL-encoded, and the token is HMAC-SHA256 signed.",
    "We pass the password to PBKDF2-HMAC-SHA512.",
    "The password is `None` for SSO users.",
    "The password for new users is auto-generated.",
    "The password field is TextInput2.",
    "The API key is read from STRIPE_API_KEY.",
    "The API key is `STRIPE_API_KEY` in Vault.",
    "The token is JWT-based and lasts 15min.",
    "The cache key is 9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a9c.",
    "The token was added in 9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a9c11223344.",
    "Set DB_PASSWORD to the value in 1Password.",
    "The password is in 1Password.",
    "Password for the test user: see Vault.",
    "Set the secret to `prod/db/main`.",
    "| password | varchar(255) |",
    "| Field | Password |\n|---|---|\n| min length | 12 |",
    "| API key | X-Api-Key header |",
    "Login: OAuth2 / OIDC",
    "Login flow: src/auth/Login2.tsx",
    "Fix password reset #1234 and token refresh PROJ-4821.",
    "The password CVE-2026-12345 was fixed in v2.3.1.",
    "Credentials are AES256/GCM encrypted.",
    "Use --password or --password-stdin.",
    "The --token flag is deprecated.",
    "docker login --password-stdin -u ci",
    "mysql -u root -p shop",
    "mysql -P3306 --protocol=tcp",
    "docker run -u 1000:1000 -p 8080:80 app",
    "mkdir -p build2/Out && ssh -p 2222 host",
    'curl -u "$USER:$PASS" https://x.invalid',
    "curl -u user:password https://x.invalid",
    "redis-cli -a $REDIS_PASSWORD ping",
    "docker build --secret id=npmrc,src=.npmrc .",
    "kubectl create secret generic db-creds-v2",
    "openssl req -key server2.key -passin env:KEY_PASS",
    "Cookie: theme=dark; lang=en-US",
    "Authorization: required for all v2 endpoints",
    "https://x.invalid/search?key=user_id&sig=v4",
    "https://oauth2@git.invalid/a.git and git@github.com:a/b.git",
    "npm i @scope/pkg2@1.2.3 and uses: actions/checkout@v4",
    "image: library/postgres16@sha256:9f2c4e6a8b0d1f3e",
    "CREATE USER app WITH PASSWORD :'pw';",
    "Rows are identified by 'uuid4'.",
    "password VARCHAR(255) NOT NULL",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-creds\n      key: password",
    '- name: TOKEN_TTL\n  value: "3600"',
    "existingSecret: postgres-credentials",
    "tlsSecret: wildcard-2026",
    "<password>${env.DB_PASSWORD}</password>",
    '<string name="password">Password</string>',
    '<input type="password" value="" name="pw2">',
    'fields = ["password", "address2"]',
    "auth=(user, password)",
    "token: cl100k_base",
    "USE_TOKEN=enabled",
    "Private key: secp256k1. Design token: blue-500.",
    '"csrf-token": "~3.1.0", "next-auth": "5.0.0-beta.4"',
    '{"password": "Contraseña", "token": "Jeton d\'accès"}',
    "password: userInput,",
    "Signing key: RSA-4096, rotated in Q3.",
    "The secret is exponential-backoff2.",
    "AUTH_TOKEN=optional REQUIRE_PASSWORD=sometimes",
    "token: spacing.md2",
    "The public key is MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE.",
    "Password: Argon2id",
    "The password is mandatory.",
    "The password is case-sensitive and at least 12 characters.",
    "The password was compromised.",
    "The password is incorrect.",
    "The password is lowercase.",
    "The token is opaque; the secret is per-environment.",
    "The refresh token is HttpOnly.",
    "The token is `X-CSRF-Token`.",
    "The secret is stored in AWS-SM2.",
    "Password reset for iOS17: fixed.",
    "The password for S3 is IAM-managed.",
    "Changed the password to use bcrypt.",
    "Reset the token to `null` on logout.",
    "The key is 2026-07-16T10:00:00Z.",
    "The key is tenant_id:user_id:2026.",
    "The key is uploads/2026/07/a1b2c3d4e5.",
    "Token: ERC-20 on Base.",
    "The API key is 32-byte random.",
    "The password is `req.body.password`.",
    "The password is `hashPassword(input)`.",
    "Login: user/password form.",
    "Account page: settings/Profile2",
    "Sign in with Apple: iOS/macOS14",
    "the account id/ARN123 mapping",
    "--password PASSWORD  the password to use",
    "Pass --api-key or set API_KEY.",
    "psql -p 5432 -U app",
    "ssh -i key2.pem -p 2222 host",
    "https://x.invalid/cb?code=404&key=name",
    "secretKeyRef: {name: app-secrets, key: db-password}",
    "secret: my-app-tls",
    "<token>IDENTIFIER</token>",
    "<key>CFBundleVersion2</key>",
    't("password", "Enter it again")',
    '"gtoken": "7.1.0", "secret": "workspace:*"',
    "password: z.string().min(8)",
    "password = hashed_value",
    "token = lexer.next2()",
    "csrf_token: string",
    "input_token: 12000 per call",
    "KEY_PREFIX=cache:v2",
    "PASSWORD_POLICY=Strict2026",
    "The password manager is Bitwarden2.",
    "The primary key is 123e4567-e89b-12d3-a456-426614174000.",
    'Pinned "jsonwebtoken": "^9.0.2".',
    "imagePullSecret: regcred",
    "envFromSecret: grafana-env",
    "ROTATE_SECRET=weekly",
    "tags: [password, windows11, db-password, server2019]",
    "Ran with PWD=build and SHOW_PASSWORD=sometimes",
    "S3_KEY=uploads/2026/07/f1e2d3c4.png",
    '{"password": "Mot de passe"}',
    "Captions start with TRIGGER_TOKEN=bluefox.",
    "See tests/test_login.py::test_wrong_password:88",
    "an XOAUTH2 bearer token [RFC6750] for POP3",
]

NON_SECRET_LINES = f"""
MAX_RETRIES=3
MAX_TOKENS=4096 TOKEN_TTL=3600 PASSWORD_MIN_LENGTH=12 USE_TOKEN=true
Fixed in {generate_random_string(40, "0123456789abcdef")}, request 3f2b8c1e-9d4a-4e7b-8a6c-1f0e9d8c7b6a
API_KEY=$API_KEY DB_PASSWORD=${{DB_PASSWORD}} TOKEN=$(cat token) SECRET=%SECRET%
token: ${{{{ secrets.GITHUB_TOKEN }}}}
password: "{{{{ vault_password }}}}"
API_KEY=<your key> API_KEY=your-key-here API_KEY=sk-... PASSWORD=**** TOKEN=xxxx PASSWORD=""
Set `DB_PASSWORD=` in `.env`
API_KEY=[REDACTED] password: "[REDACTED_SECRET]" https://app:[REDACTED]@example.com
Bearer tokens expire; use Bearer authentication/authorization, or Bearer OAuth2-compatible-tokens
Authorization: Bearer $TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN
Authorization: Basic authentication
token = get_token()
token = oauth2_token
password: str
password: SecretStr
private_key: Ed25519PrivateKey
"password": "string?", Token: "#d8dee9"
password: Optional[str] = None
secret_key = settings.SECRET_KEY
SECRET_KEY=os.environ["SECRET_KEY"]
const apiKey = process.env.API_KEY_V2;
connect(user=user, password=pw, token=auth_token)
if password == "" or token === other2:
url = "?password=" + password + "&x"
tokens.map(token => token.id)
fetch(url, {{credentials: "include"}})
{{"password": "Password is required", "token": "identifier", "eos_token": "</s>"}}
self.password = password2
password: "must be 8 characters"
task: "Rotate token: phase2 rollout"
secret: k8s-secret
Bearer RFC6750, Bearer RS256, token: 2026-07-16
GITHUB_TOKEN=secrets.GITHUB_TOKEN
id-token: write
secrets: inherit
Password: hashed with argon2id
password: argon2id
Refresh token: 30d
The secret: nobody reads the docs.
token: rotate it on login
private_key: /etc/ssl/app2.pem
PWD=/home/app PWD=/Users/me/app MAX_TOKEN=100000
CSRF token: SHA256-based; password: 8-character minimum; secret: k8s-managed; the secret: 2-phase commit
TOKEN_HEADER=XAuthToken2 SECRET_NAME=prodDb2024 TOKEN_STORE=redis PASSWORD_HASH_ROUNDS=12 SORT_KEY=createdAtThenById
https://example.com:port/users/me@example.com file://C:/Users/me@work https://cdn.example.com/pkg@2
--- PASS: TestRange2Bits (0.00s)
second_pass=inline2 bypass: cache2
sort_key = "created_at" CACHE_KEY={HEX_KEY} PUBLIC_KEY={HEX_KEY} key: {HEX_KEY}
next_page_token: {HEX_KEY}
20260101-task-runner-sk-learn-upgrade
20260101-sk-learn-upgrade-to-the-next-major-version
20260101-sk-proj-keys-replace-the-old-user-keys
20260101-sk-ant-prefix-is-checked-before-the-call
npm_config_registry hf_hub_download xoxb-tokens-are-for-bots
https://example.com:8080/a@b ssh://git@example.com:22/app http://localhost:3000?to=a@example.com
postgres://user:password@host postgres://<user>:<password>@<host> postgres://app:${{PASSWORD}}@db
A key starts with {PEM_BEGIN} and ends with {PEM_END}.
""".strip().splitlines()


@pytest.mark.parametrize(("kind", "secret"), PATTERN_SECRETS, ids=[kind for kind, _ in PATTERN_SECRETS])
@pytest.mark.parametrize("text", ["@@", "We used @@. It leaked.", "(`@@`)", '{"token": "@@"}', "ключ@@", "a\\n@@"])
def test_redact_replaces_known_pattern_in_any_context(kind, secret, text):
    assert redact_secrets(text.replace("@@", secret)) == (text.replace("@@", REDACTED), [kind])


@pytest.mark.parametrize(("text", "secret"), CONTEXT_SECRETS, ids=[text for text, _ in CONTEXT_SECRETS])
def test_redact_detects_secret_by_context_and_preserves_context(text, secret):
    redacted_text, kinds = redact_secrets(text.replace("@@", secret, 1))
    assert redacted_text == text.replace("@@", REDACTED, 1)
    assert len(kinds) == 1


@pytest.mark.parametrize("delimited_text", DELIMITED_SECRETS)
def test_redact_replaces_only_the_secret_in_prose_commands_and_configuration(delimited_text):
    prefix, secret, suffix = re.split("[«»]", delimited_text)
    assert redact_secrets(prefix + secret + suffix)[0] == prefix + REDACTED + suffix


@pytest.mark.parametrize("text", [*NON_SECRET_LINES, *LOOKALIKES])
def test_redact_preserves_code_prose_and_placeholders(text):
    assert redact_secrets(text) == (text, [])


@pytest.mark.parametrize("prefix", ["MAILGUN_KEY=", "api_key: "])
def test_find_secrets_rarely_misses_short_random_key(prefix):
    keys = ("".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=20)) for seed in range(300))
    assert sum(not find_secrets(prefix + key) for key in keys) <= 6


def test_redact_returns_kinds_in_text_order():
    text = f"DB_PASSWORD=hunter2 then ghp_{generate_random_string(36)} and https://app:hunter2@example.com"
    assert redact_secrets(text)[1] == ["password", "GitHub token", "URL password"]


def test_find_secrets_returns_correct_offsets_when_lowercasing_changes_length():
    text = "İİİ DB_PASSWORD=hunter2"
    assert [text[secret.start : secret.end] for secret in find_secrets(text)] == ["hunter2"]


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=hunter2 (not-a-secret)",
        'password: "hunter2"  # not-a-secret',
        "The password is `hunter2`. <!-- not-a-secret -->",
        "postgres://app:hunter2@localhost/app (not-a-secret)",
    ],
)
def test_marker_keeps_preceding_value(text):
    assert find_secrets(text) == []
    assert len(find_secrets(text.replace("not-a-secret", "a note"))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=hunter2 and API_KEY=abc123 (not-a-secret)",
        "API_KEY=abc123 (not-a-secret) DB_PASSWORD=hunter2",
        "DB_PASSWORD=hunter2\n(not-a-secret)",
    ],
)
def test_marker_does_not_keep_other_secrets(text):
    assert redact_secrets(text)[0] == text.replace("hunter2", REDACTED)


def test_redaction_lines_refer_to_redacted_text():
    _, redactions = redact_and_locate_secrets("\n".join(["Key:", *PEM_LINES, "", "DB_PASSWORD=hunter2"]))
    assert [(located.kind, located.line) for located in redactions] == [("private key", 2), ("password", 4)]


@pytest.mark.parametrize(
    "fragment",
    [
        "token=",
        "password:",
        'token="',
        "the password for a is ",
        "mysql -p",
        "://a:",
        "| password |\n|-|\n",
        f"glpat-{generate_random_string(20)}.ab.123456789",
    ],
)
def test_redact_classifies_linear_amount_of_text(fragment, monkeypatch):
    scanned_lengths = []

    def record_length(function):
        return lambda text: scanned_lengths.append(len(text)) or function(text)

    monkeypatch.setattr(redaction, "find_secrets", record_length(find_secrets))
    monkeypatch.setattr(values, "is_literal", record_length(values.is_literal))
    totals = []
    for repeat_count in (200, 800):
        scanned_lengths.clear()
        redact_secrets(fragment * repeat_count)
        totals.append(sum(scanned_lengths))
    assert totals[1] <= 4.5 * totals[0]


FRAGMENTS = [
    *(secret for _, secret in PATTERN_SECRETS),
    *["password", "API_KEY", "token", "Bearer ", "https://", "hunter2", "word", HEX_KEY, PEM_BEGIN, PEM_END, REDACTED],
    *[" is ", " for ", "mysql -p", "curl -u a:", "--token ", "login ", " / ", "|", "<", ">", "(not-a-secret)"],
    *["=", ": ", ":", "@", '"', "'", "`", "\\", " ", "\n", ".", "-", "_", "$", "&", "é"],
]
SECRET_LIKE_TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=20).map("".join)


@given(SECRET_LIKE_TEXT)
def test_redact_is_idempotent(text):
    redacted_text, _ = redact_secrets(text)
    assert redact_secrets(redacted_text) == (redacted_text, [])


@given(SECRET_LIKE_TEXT)
def test_find_secrets_returns_sorted_disjoint_ranges(text):
    offsets = [offset for secret in find_secrets(text) for offset in (secret.start, secret.end)]
    assert offsets == sorted(offsets)


@given(st.lists(st.tuples(st.sampled_from(NON_SECRET_LINES[:-1]), st.sampled_from(PATTERN_SECRETS)), max_size=6))
def test_redact_preserves_text_around_secrets(pairs):
    text = "".join(f"{line}\n- {secret};\n" for line, (_, secret) in pairs)
    expected = "".join(f"{line}\n- {REDACTED};\n" for line, _ in pairs)
    assert redact_secrets(text) == (expected, [kind for _, (kind, _) in pairs])
