"""The file names that mark a secret wherever it lies, each with its rule id. They are compared in lower case."""

from __future__ import annotations

SETTINGS_RULE = "secret.pattern.settings"
"""Such a file often holds only plain settings, and is then no secret."""
DOTFILES = ("env", "npmrc", "pypirc", "netrc", "git-credentials", "pgpass")
STEMS = ("id_rsa", "id_dsa", "id_ed25519", "id_ecdsa", "credentials")
COPY_SUFFIXES = ("bak", "backup", "copy", "disabled", "old", "orig", "save", "tmp")
EXTENSIONS = {
    **{
        extension: f"secret.ext.{extension}"
        for extension in "agilekeychain asc bek cscfg fve gnucash jks keychain kwallet mdf ovpn p12 pcap pem pfx pkcs12"
        " psafe3 rdp sdf tblk tpm".split()
    },
    **dict.fromkeys(("key", "keypair"), "secret.ext-pattern.key"),
    **dict.fromkeys(("keystore", "keyring"), "secret.ext-pattern.keystore"),
    **dict.fromkeys(("kdb", "kdbx"), "secret.ext-pattern.kdbx"),
}
_JSON_STEMS = (
    *("credential", "secret", "serviceaccount", "firebaseadminsdk", "googlecredentials", "gcpcredentials"),
    *("awscredentials", "supabaseservicerole", "clientsecret"),
)
_SETTINGS = frozenset(
    ".dev.vars .flaskenv .secrets .s3cfg .boto .my.cnf .mylogin.cnf .htpasswd .vault-token .vault_pass .terraformrc"
    " .dockercfg local.settings.json credentials.tfrc.json secrets.toml .secrets.toml credentials.toml secrets.yml"
    " secrets.yaml secrets.ini secrets.properties keystore.properties kubeconfig .envrc .yarnrc.yml".split()
)
_SETTINGS_ENDINGS = (".tfvars", ".tfvars.json", ".tfstate", ".tfstate.backup", ".pkrvars.hcl", ".kubeconfig")
_STAGES = frozenset(f"env.{stage}" for stage in "local dev development staging stage prod production".split())
_HISTORIES = (".bash_history", ".zsh_history", ".python_history", "consolehost_history.txt")
_TEMPLATE_WORDS = ("example", "sample", "template", "defaults", "dist")
SOURCE_EXTENSIONS = frozenset(
    "py pyi go rs js jsx ts tsx mjs java kt rb php c h cc cpp cs swift sh md rst html".split()
)
_VENDORED = ("/node_modules/", "/__pycache__/", "/vendor/bundle/", "/vendor/cache/", "/site-packages/")


def is_template(name: str) -> bool:
    return any(word in _TEMPLATE_WORDS for word in name.split(".")[1:][-2:]) or name.startswith(
        (".env.example.", ".env.sample.")
    )


def is_env_file(name: str) -> bool:
    is_source = name.rpartition(".")[2] in SOURCE_EXTENSIONS
    return (
        name.endswith(".env") or name in _STAGES or (name.startswith(".env.") and not is_source)
    ) and not is_template(name)


def rule_for_name(path: str) -> str | None:
    folder, _, name = path.lower().rpartition("/")
    if name.endswith(".pub") or is_template(name):
        return None
    rule_id = _by_name(name, vendored=any(part in folder + "/" for part in _VENDORED))
    is_kept_with_secrets = folder.endswith("/.secrets") and name.rpartition(".")[2] not in SOURCE_EXTENSIONS
    return rule_id or (SETTINGS_RULE if is_kept_with_secrets else None)


def _by_name(name: str, *, vendored: bool) -> str | None:
    stem, dot, extension = name.rpartition(".")
    if dot and extension in SOURCE_EXTENSIONS:
        return None
    if (dot and not stem and extension in DOTFILES) or name in STEMS:
        return f"secret.basename.{extension.replace('_', '-')}"
    if is_env_file(name):
        return "secret.pattern.env-variant"
    for base in STEMS:
        if name.startswith((f"{base}-", f"{base}_")):
            return f"secret.variant.{base.replace('_', '-')}.separator"
        if stem == base and extension in (*COPY_SUFFIXES, "key", "pem"):
            return f"secret.variant.{base.replace('_', '-')}.{extension}"
    if name.endswith(_HISTORIES):
        return "secret.pattern.shell-history"
    if vendored:
        return None
    if name in _SETTINGS or name.endswith(_SETTINGS_ENDINGS) or name.startswith((".dev.vars.", "appsettings.")):
        return SETTINGS_RULE
    if (
        extension == "json"
        and name.replace("-", "").replace("_", "").startswith(_JSON_STEMS)
        and ".schema." not in name
    ):
        return "secret.pattern.credential-json"
    if not dot:
        return "secret.pattern.ssh-key-basename" if name.endswith(("_rsa", "_dsa", "_ed25519", "_ecdsa")) else None
    return EXTENSIONS.get(extension)
