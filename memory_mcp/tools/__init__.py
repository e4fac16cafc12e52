"""The MCP surface. No other package imports the SDK."""

import pydantic

# The SDK defines hundreds of models, and a server uses a few. Building each on first use takes a fifth
# off the time of importing it, which is most of a server's start-up.
pydantic.BaseModel.model_config["defer_build"] = True
