"""`get_user_from_user_id`: who is talking."""

from typing import Any, override

from ...base import Call, Function
from ...values import Variables


class GetUser(Function):
    """Gives the caller's name, whichever id the model passes."""

    read_only = True

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        return {"name": call.caller.user_name or "Unknown"}
