"""How many tokens a text costs a language model, estimated without a tokenizer."""


def estimate_tokens(text: str) -> int:
    return (len(text.encode()) + 3) // 4
