"""The shot file: its keys (`schema`), their values (`values`), and the TOML text (`text`)."""
