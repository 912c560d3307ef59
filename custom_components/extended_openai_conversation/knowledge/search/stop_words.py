"""Words that questions are made of, and that say nothing of what is sought.

They are rare in manuals and bills, so they would otherwise count for much.
"""

from collections.abc import Set as AbstractSet
import re

from stop_words import get_stop_words

from ..index.text.terms import plain

# ruff: noqa: RUF001

_BY_LANGUAGE = {
    "en": """a about am an and any are as at be been by can could did do does explain
        find for from get getting had has have how i if in into is it its know me much
        my need of on or our please s should so some t tell than that the their them
        there these they this those to us want was way we were what when where which who
        whom whose why with would you your""",
    "de": """aber als am an auch auf aus bei bin bitte das dass dem den der des die
        durch ein eine einem einen einer eines er es für gibt habe haben hat ich im in
        ist kann können man mein meine meinem meinen meiner mich mir mit muss nach oder
        sich sie sind soll über und uns unser unsere unter viel viele vom von wann war
        waren warum was welche welchem welchen welcher welches wem wen wer werden wie
        wir wird wo wodurch wogegen womit worauf worin worum wurde wurden zu zum zur""",
    "es": """a al cómo como con cuál cuáles cuándo cuánta cuántas cuánto cuántos de del
        dónde el en era es está fue fueron la las lo los mi mis para por puedo qué que
        quién quiénes se son su un una y""",
    "fr": """à au aux ce combien d dans de des du en est et il je l la le les
        ma mes mon où pourquoi qu quand que quel quelle quelles quels qui sont sur un
        une""",
    "it": """che chi cosa da del della di è gli il la le mia mio qual quale quando
        quanto sono un una""",
    "nl": """de een en het hoe hoeveel ik is kan mijn op te voor waar wanneer wat
        welke wie zijn""",
    "pt": """como da das de dos é em meu minha o onde os qual quando quanto que quem
        um uma""",
    "pl": "co czy gdzie ile jak jaka jaki jest kiedy kto mój na się w z",
    "ro": """a al ale au care cărei căror cărui cât câtă câte câţi câți când ce cine cu
        cui cum de din era este fost în la lui o pe pentru se sunt şi și un unde""",
    "tr": """bir bu hangi hangileridir hangisi hangisidir hangisiydi için ile kaç kaçtı
        kaçtır kadar kim kimden kimdi kimdir kime kimi kimin kimler kimlerdir mi mı mu
        mü nasıl ne nedir neler nelerdi nelerdir nerede nerededir nereden neresi
        neresidir nereye neydi neye neyi neyin neyle niçin niye ve""",
    "vi": "ai bao các của đã đâu được gì là nào nhiêu những và",
    "el": """από για γιατί είναι ένα ένας η ήταν και με μια μου να ο οι ποια ποιαν ποιας
        ποιες ποιο ποιοι ποιον ποιος ποιου ποιους πόσα πόσες πόση πόσο πόσοι πόσους πότε
        που πού πώς σε στα στη στην στις στο στον τα τη την της τι τις το τον του τους
        των""",
    "ru": """был была были было в во где для зачем и из к как какая какие каким какими
        каких каков какова каково каковы какого какое какой каком какому какую кем когда
        кого ком кому кто куда ли мой на о откуда по почему с сколько такое чего чей чем
        чём чему что чья я""",
    "ar": """أي اي أية أين اين إلى الى بأي بماذا التي الذي الذين على عن في كان كانت كم
        كيف لأي لماذا لمن ما ماذا ماهو ماهي متى مع من هل هم هو هي""",
    "hi": """और कब कहाँ कहां का कितना कितनी कितने किन किस किसका किसकी किसके किसको किसने
        किसे की के कैसे को कौन क्या क्यों था थी थे ने पर में से है हैं""",
}
# Of Thai, Chinese and Japanese, where they stand in the middle of a run of letters.
_UNSPACED = re.compile(
    "อะไร|ใคร|ที่ไหน|ที่ใด|เมื่อไหร่|เมื่อไร|เมื่อใด|อย่างไร|ยังไง|เท่าไหร่|เท่าไร|เท่าใด"
    "|ทำไม|เหตุใด|หรือไม่|ไหน|ใด|(?<!เ)กี่"
    "|[为為]?什[么麼]|怎[么麼][样樣]?|如何|多少|哪[里裡儿个個些]?|[谁誰]"
    "|どこ|どうやって|ですか|ますか"
)
_MAX_AMBIGUOUS_CHARS = 4

_SETS = {
    language: frozenset(words.casefold().split())
    for language, words in _BY_LANGUAGE.items()
}
EVERYDAY_WORDS = {
    language: frozenset(
        plain(word.casefold()) for word in get_stop_words(language, cache=False)
    )
    for language in _SETS.keys() - {"en", "vi"}
}
"""Without accents. The lists for English and Vietnamese are too full of nouns."""
# These may help to rank, but mostly ask for the newest, which comes first anyway.
_OF_TIME = frozenset({"last", "latest", "letzte", "letzten", "zuletzt"})
# These are left out only of a question that is plainly in their language.
_ALSO_ENGLISH = frozenset(
    {"ale", "bin", "care", "den", "din", "era", "hat", "man", "son", "war"}
)
STOP_WORDS = _OF_TIME.union(*_SETS.values()) - _ALSO_ENGLISH
"""Of any language. They may help to rank, but make no passage a match."""
_UNMISTAKABLE = frozenset(
    word
    for words in _SETS.values()
    for word in words
    if len(word) > _MAX_AMBIGUOUS_CHARS or not word.isascii()
)


def surely_stop_words(words: AbstractSet[str]) -> frozenset[str]:
    """Return those of the question's language, and those that are no other's nouns."""
    best = _SETS[language_asked_in(words)]
    return _UNMISTAKABLE | best if len(best & words) > 1 else _UNMISTAKABLE


def language_asked_in(words: AbstractSet[str]) -> str:
    """Return the language with the most stop words in a question, or else English."""
    # "Bin in hall" is not German, although two of its words are.
    foreign = words - _SETS["en"] - _ALSO_ENGLISH
    possible = ["en", *(one for one in _SETS if not _SETS[one].isdisjoint(foreign))]
    return max(possible, key=lambda language: len(_SETS[language] & words))


def without_unspaced_stop_words(query: str) -> str:
    """Return a question without them, unless it has nothing else."""
    rest = _UNSPACED.sub(" ", query)
    return rest if any(map(str.isalnum, rest)) else query
