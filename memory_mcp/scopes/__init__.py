"""Which repository and branch a call means. All access to git is here."""
