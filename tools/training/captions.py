"""Puts a face's traits into words, by rule, in the many ways that people do."""

import random

from .traits import TRAITS

UNKNOWN = "[UNK]"
"""Stands for any word outside the vocabulary."""

_HAIR = {
    "blond": ["blond", "blonde", "golden", "yellow", "fair", "light"],
    "orange": ["orange", "ginger"],
    "red": ["red", "auburn"],
    "brown": ["brown", "chestnut", "dark brown", "light brown"],
    "black": ["black", "dark"],
    "grey": ["grey", "gray"],
    "white": ["white", "silver"],
}
_SKIN = {
    "light": ["light", "pale", "fair", "white"],
    "medium": ["medium", "tan", "tanned", "olive", "light brown"],
    "dark": ["dark", "brown", "black", "dark brown"],
}
_GLASSES = ["glasses", "glasses", "eyeglasses", "spectacles", "specs"]
_PHRASES = {
    ("hair", "blond"): ["blond", "blonde"],
    ("hair", "orange"): ["ginger"],
    ("hair", "red"): ["redhead"],
    ("hair", "brown"): ["brunette"],
    ("skin", "light"): ["pale"],
    ("skin", "medium"): ["tanned"],
    ("eyewear", "glasses"): _GLASSES,
    ("eyewear", "sunglasses"): ["sunglasses", "sunglasses", "shades", "sun glasses", "dark glasses"],
    ("beard", "beard"): ["beard", "a beard", "bearded", "facial hair"],
    ("beard", "none"): ["clean shaven", "shaved", "beardless", "not bearded", "non - bearded", "beard - free"],
    ("eyewear", "none"): ["glasses - free"],
    ("length", "bald"): ["bald", "bald head", "no hair", "without hair"],
}
_NEGATIONS = ["no", "no", "without", "not", "not wearing", "without any", "doesn ' t wear", "does not have"]
_SUBJECTS = ["a face", "face", "a person", "someone", "a cartoon face", "portrait of a person", "an avatar", "a head"]
_LINKS = ["", "", ",", ",", ",", ".", ", and", "and", "with", "with a", "wearing", "who has", "in", "but", "having"]


def caption(chance: random.Random) -> tuple[str, dict[str, str]]:
    """Returns a prompt, and the traits that it asks for."""
    share = chance.random()
    traits = {trait: chance.choice(values) for trait, values in TRAITS.items() if chance.random() < share}
    left, phrases = dict(traits), []
    if left.get("eyewear") == left.get("beard") == "none" and chance.random() < 0.3:
        phrases.append(f"{chance.choice(_NEGATIONS)} {' or '.join(chance.sample(['glasses', 'beard'], 2))}")
        del left["eyewear"], left["beard"]
    if "hair" in left and left.get("length") in ("long", "short") and chance.random() < 0.7:
        words = [left.pop("length"), chance.choice(_HAIR[left.pop("hair")]), chance.choice([UNKNOWN, "", "", ""])]
        phrases.append(" ".join([*chance.sample(words, 3), "hair"]))
    if "hair" in left and left.get("beard") == "beard" and chance.random() < 0.3:
        phrases.append(f"{chance.choice(_HAIR[left.pop('hair')])} {left.pop('beard')}")
    phrases += [_phrase(trait, value, chance) for trait, value in left.items()]
    phrases += [chance.choice([*_SUBJECTS, UNKNOWN, f"a {UNKNOWN}"]) for _ in range(chance.choice([0, 0, 1, 1, 2]))]
    if chance.random() < 0.15:  # such as "brown eyes", which says nothing of the hair
        quality = chance.choice(["brown", "grey", "black", "red", "white", "dark", "long"])
        phrases.append(f"{quality} {UNKNOWN} {chance.choice([',', 'and'])}")
    if chance.random() < 0.15:  # The network cannot be asked to avoid a value, but must not be asked for it.
        avoided = [*_HAIR, "bald", "bald", "long", "short", "pale", "red hair", "long hair", "dark skin"]
        phrases.append(f"{chance.choice(['not', 'no'])} {chance.choice(avoided)} ,")
    chance.shuffle(phrases)
    phrases = [phrase.strip().replace(" ", " - ", 1) if chance.random() < 0.1 else phrase for phrase in phrases]
    text = " ".join(f"{chance.choice(_LINKS) if i else ''} {phrase}" for i, phrase in enumerate(phrases))
    return text + chance.choice(["", "", "", " ."]), traits


def _phrase(trait: str, value: str, chance: random.Random) -> str:
    options = list(_PHRASES.get((trait, value), []))
    if value == "none":
        thing = chance.choice([*_GLASSES, "sunglasses"] if trait == "eyewear" else ["beard", "a beard", "facial hair"])
        options += 4 * [f"{chance.choice(_NEGATIONS)} {thing}"]
    elif trait == "skin":
        tone = chance.choice(_SKIN[value])
        options += [f"{tone} {noun}" for noun in ("skin", "skin", "skinned", "complexion", "skin tone")]
        options.append(f"whose skin is {tone}")
    elif trait == "hair" or value in ("long", "short"):
        word = chance.choice(_HAIR.get(value, [value]))
        options += [f"{word} {noun}" for noun in ("hair", "hair", "hair", "haired", f"{UNKNOWN} hair")]
        options.append(f"the hair is {word}")
    elif trait == "eyewear":  # The model has no say over the frame's colour.
        options.append(f"{chance.choice(['red', 'black', 'white', 'yellow', UNKNOWN])} {value}")
    elif trait == "beard":
        options.append(f"{chance.choice(['long', 'short', UNKNOWN])} beard")
    return chance.choice(options)
