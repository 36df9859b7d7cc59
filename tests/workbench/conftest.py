from tests.workbench.shop import drafted  # noqa: F401
