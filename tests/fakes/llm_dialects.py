"""How each chat-completions server words its errors."""

from typing import Any, Literal

from .wire import Reply

Dialect = Literal[
    "openai",
    "openai_legacy",  # does not name an unknown parameter in `param`
    "openrouter",
    "ollama",  # drops the front of a long prompt without a word
    "llamacpp",
    "vllm",
    "groq",
    "groq_tpm",  # a long prompt is a 413 about tokens per minute
    "gemini",
    "deepseek",
    "anthropic",
    "lmstudio",
]


def error(dialect: Dialect, status: int, message: str, **fields: Any) -> Reply:
    match dialect:
        case "gemini":
            name = {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED"}.get(status, "UNAVAILABLE")
            return Reply([{"error": {"code": status, "message": message, "status": name}}], status)
        case "lmstudio":
            return Reply({"error": message}, status)
        case "openrouter":
            return Reply({"error": {"code": status, "message": message}}, status)
        case "vllm":
            body = {"object": "error", "message": message, "type": "BadRequestError"}
            return Reply({**body, "code": status}, status)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    details = {"message": message, "type": kind, "param": None, "code": None}
    return Reply({"error": details | fields}, status)


def own_refusal(dialect: Dialect, fault: str, wait: float | None) -> Reply | None:
    """The usual faults, where a server has its own way to report them."""
    match dialect, fault:
        case "gemini", "bad_key":
            return error(dialect, 400, "API key not valid. Please pass a valid API key.")
        case "anthropic", "no_credit":
            return error(
                dialect, 400, "Your credit balance is too low to access the Anthropic API."
            )
        case "gemini", "throttled":
            message = "You exceeded your current quota, please check your plan and billing details."
            reply = error(dialect, 429, f"{message}\nPlease retry in {wait}s.")
            retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{wait}s"}
            reply.body[0]["error"]["details"] = [retry]
            return reply
    return None


def refused_parameter(dialect: Dialect, name: str, value: object, model: str) -> Reply:
    fields = {}
    match dialect, name:
        case "gemini", _:
            message = "Request contains an invalid argument."
        case "ollama", "reasoning_effort":
            message = f'"{model}" does not support thinking'
        case "lmstudio", "response_format":
            message = "'response_format.type' must be 'json_schema' or 'text'"
        case "deepseek", "response_format":
            message = "This response_format type is unavailable now"
        case "groq" | "groq_tpm", "response_format":
            message = "This model does not support response format `json_schema`"
        case "groq" | "groq_tpm", _:
            message = f"`{name}` is not supported with this model"
        case "openai_legacy", _:
            message = f"Unrecognized request argument supplied: {name}"
        case _, "temperature":
            message = (
                f"Unsupported value: 'temperature' does not support {value} with this model. "
                "Only the default (1) value is supported."
            )
            fields = {"param": name, "code": "unsupported_value"}
        case _:
            message = f"Unsupported parameter: '{name}' is not supported with this model."
            if name == "max_tokens":
                message += " Use 'max_completion_tokens' instead."
            fields = {"param": name, "code": "unsupported_parameter"}
    return error(dialect, 400, message, **fields)


def overflow(dialect: Dialect, tokens: int, limit: int) -> Reply:
    match dialect:
        case "llamacpp":
            message = "the request exceeds the available context size, try increasing it"
            sizes = {"n_prompt_tokens": tokens, "n_ctx": limit}
            return error(dialect, 400, message, type="exceed_context_size_error", **sizes)
        case "gemini":
            message = (
                f"The input token count ({tokens}) exceeds "
                f"the maximum number of tokens allowed ({limit})."
            )
            return error(dialect, 400, message)
        case "groq":
            return error(dialect, 400, "Please reduce the length of the messages or completion.")
        case "groq_tpm":
            message = (
                "Request too large for this model on tokens per minute (TPM): "
                f"Limit {limit}, Requested {tokens}"
            )
            return error(dialect, 413, message, code="rate_limit_exceeded")
    message = f"This model's maximum context length is {limit} tokens. You requested {tokens}."
    code = "context_length_exceeded" if dialect.startswith("openai") else None
    return error(dialect, 400, message, code=code)
