from tests.notes.conftest import desk, shop, wait_days

__all__ = ["desk", "shop", "wait_days"]
