"""The tokens of real and small vocabularies, against the Hugging Face library's."""

import numpy as np
import onnx
import pytest
import tokenizers
import transformers
from huggingface_hub import hf_hub_download

LENGTH = 64
TEXTS = [
    "It's 2027,  and they'll  paint\tÉMIGRÉ e\u0301 cafés…\n\n in 東京 🙂!  ",
    " a<|endoftext|>b ½ x\u00ad\u00a0y İ'S",
    "<Cat-Toy> <CAT-TOY>s, <Raw> <RAW> <|ENDOFTEXT|>! ÉMIGRÉ\u200dcafés Ⓐb 👩\u200d🚀",
]


@pytest.fixture
def assert_same_tokens(small_model, sample, amend):
    def compare(tokenizer):
        tokenizer.add_tokens(
            [tokenizers.AddedToken("<Cat-Toy>", normalized=True), tokenizers.AddedToken("<Raw>", normalized=False)]
        )
        tokenizer.enable_padding(pad_id=3, length=LENGTH)

        # The model draws its tokens.
        helper, ports = onnx.helper, onnx.TensorProto
        nodes = [helper.make_node("Sub", ["x", "tokens"], ["d"]), helper.make_node("Div", ["d", "t"], ["v"])]
        folder = small_model(nodes, {}, [1, 1, LENGTH], [0, tokenizer.get_vocab_size()])
        network = onnx.load(folder / "model.onnx")
        network.graph.input.append(tokens := helper.make_tensor_value_info("tokens", ports.FLOAT, [1, LENGTH]))
        onnx.save(network, folder / "model.onnx")
        ids = helper.make_tensor_value_info("ids", ports.INT64, [1, LENGTH])
        cast = helper.make_node("Cast", ["ids"], ["tokens"], to=ports.FLOAT)
        onnx.save(helper.make_model(helper.make_graph([cast], "", [ids], [tokens])), folder / "encoder.onnx")
        tokenizer.save(str(folder / "tokenizer.json"))
        amend(folder / "model.json", prompt={"tokenizer": "tokenizer.json", "encoder": "encoder.onnx"})

        for text in TEXTS:
            drawn = sample("generate", "--model", folder, "--steps", 1, "--prompt", text)
            assert np.rint(drawn).ravel().tolist() == tokenizer.encode(text).ids

    return compare


@pytest.mark.parametrize("like_clip", [False, True])
def test_byte_pairs(assert_same_tokens, like_clip):
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    if like_clip:
        clip = transformers.CLIPTokenizer().backend_tokenizer
        tokenizer.normalizer, tokenizer.pre_tokenizer = clip.normalizer, clip.pre_tokenizer
        tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
            "A $A B", special_tokens=[("A", 7), ("B", 8)]
        )
    assert_same_tokens(tokenizer)


def test_whole_words(assert_same_tokens):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="?"))
    tokenizer.normalizer = tokenizers.normalizers.Lowercase()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(TEXTS, tokenizers.trainers.WordLevelTrainer(special_tokens=["?"]))
    assert_same_tokens(tokenizer)


def test_byte_pairs_that_lack_letters_and_an_unknown_token(assert_same_tokens):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE({"p": 0, "t": 1, "pt": 2, "s": 3}, [("p", "t")]))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    assert tokenizer.encode("paint").tokens == ["pt"]
    assert_same_tokens(tokenizer)
