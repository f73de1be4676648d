"""The operator's OpenAI-compatible endpoint. No caller chooses it, so the guard does not apply."""

from typing import Any

import aiohttp

from plainpage.errors import ConvertFailed, FetchTimeout
from plainpage.settings import Settings


async def complete(settings: Settings, request: dict[str, Any]) -> str:
    headers = {"Authorization": f"Bearer {settings.llm_key}"} if settings.llm_key else {}
    timeout = aiohttp.ClientTimeout(settings.llm_timeout_ms / 1000)
    try:
        async with aiohttp.request(
            "POST",
            f"{settings.llm_url}/chat/completions",
            json={"model": settings.llm_model, **request},
            headers=headers,
            timeout=timeout,
            allow_redirects=False,
            raise_for_status=True,
        ) as response:
            return str((await response.json())["choices"][0]["message"]["content"])
    except TimeoutError:
        raise FetchTimeout("The model did not answer within MARKDOWN_LLM_TIMEOUT_MS.") from None
    except (aiohttp.ClientError, ValueError, LookupError, TypeError) as error:
        status = f" (status {error.status})" if hasattr(error, "status") else ""
        raise ConvertFailed(
            f"The model gave no completion{status}. Check MARKDOWN_LLM_URL, _MODEL and _KEY."
        ) from None
