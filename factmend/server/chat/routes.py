"""The routes under `/v1`."""

from typing import Any

from fastapi import APIRouter

router = APIRouter(prefix="/v1", tags=["OpenAI protocol"])


@router.get("/models")
async def models() -> dict[str, Any]:
    model = {"id": "factmend", "object": "model", "created": 0, "owned_by": "factmend"}
    return {"object": "list", "data": [model]}
