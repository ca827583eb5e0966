"""Which pretrained encoder suits some labels, and where its files are."""

import re
from collections.abc import Sequence
from pathlib import Path

from jaxmatch.runtime.errors import InputError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
OPTIONAL = ("modules.json", "sentence_bert_config.json", "1_Pooling/config.json")

# A letter outside ASCII, or a small word of German, Dutch or a Romance language.
_FOREIGN = re.compile(
    r"[^\W\d_a-zA-Z]|\b(?:der|das|und|von|zum|zur|ein|eine|mit|nicht|het|een|van|voor|naar"
    r"|le|les|la|du|des|une|el|los|las|del|una|il|della|di|de|da|uma)\b|[a-z]{3}(?:ung|ungen|ieren)\b"
)
FOREIGN_SHARE = 0.1


def default_encoder(*sides: Sequence[str]) -> str:
    """The English encoder, unless a tenth of any side's labels look like another language."""

    def foreign(labels: Sequence[str]) -> bool:
        sample = labels[:: len(labels) // 5000 + 1]
        return sum(bool(_FOREIGN.search(label)) for label in sample) > FOREIGN_SHARE * len(sample)

    return MULTILINGUAL if any(map(foreign, sides)) else ENGLISH


def locate(encoder: str) -> Path:
    """The folder with an encoder's files: the one named, or its copy from Hugging Face."""
    folder = Path(encoder).expanduser()
    if not folder.is_dir():
        folder = _fetch(encoder)
    if missing := [name for name in NEEDED if not (folder / name).is_file()]:
        raise InputError(f"{encoder}: not an encoder, since it lacks {', '.join(missing)}")
    return folder


def _fetch(name: str) -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        held = [try_to_load_from_cache(name, file) for file in NEEDED]
        if all(isinstance(path, str) for path in held):
            return Path(str(held[0])).parent
        from huggingface_hub import snapshot_download  # Slow to import, with its HTTP client.

        return Path(snapshot_download(name, allow_patterns=[*NEEDED, *OPTIONAL]))
    except Exception as error:  # The client raises its own, its HTTP library's and the system's.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"the encoder {name} is no folder and could not be downloaded ({cause}). Give "
            "--encoder FOLDER (made by `jaxmatch download -o FOLDER`) or --encoder none"
        ) from error
