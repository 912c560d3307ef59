"""Words that questions are made of, and that say nothing of what is sought.

They are rare in manuals and bills, so they would otherwise count for much.
"""

from collections.abc import Set as AbstractSet

# ruff: noqa: RUF001

_BY_LANGUAGE = {
    "en": """a about am an and any are as at be been by can could did do does explain
        find for from get getting had has have how i if in into is it its know me much
        my need of on or our please s should so some t tell than that the their them
        there these they this those to us want was way we were what when where which who
        whom whose why with would you your""",
    "de": """aber als am an auch auf aus bei bin bitte das dass dem den der des die ein
        eine einem einen einer eines er es für gibt habe haben hat ich im in ist kann
        können man mein meine meinem meinen meiner mich mir mit muss oder sich sie sind
        soll und uns unser unsere viel viele vom von wann war waren warum was welche
        welchem welchen welcher welches wem wen wer werden wie wir wird wo wodurch
        wogegen womit worauf worin worum wurde wurden zu zum zur""",
    "es": """al cómo como con cuál cuáles cuándo cuánto cuántos de del dónde el en es
        está fue la las lo los mi mis para por puedo qué que quién se su un una y""",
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
    "ro": "câte câți când ce cine cu cum de din este în la pe și unde",
    "tr": "bir hangi hangisi için ile kaç kim kimdir mi mı nasıl ne nedir nerede ve",
    "vi": "ai bao các của đã đâu được gì là nào nhiêu những và",
    "el": "από είναι η και ο ποια ποιο ποιος πότε πού πώς σε τα την της τι το του",
    "ru": """был была было в где и из как какая какие каким какого какое какой каком
        когда кто ли мой на по почему с сколько что я""",
    "ar": """أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى من هل
        هو هي""",
    "hi": """और कब कहाँ का कितना कितनी कितने किस किसने की के कैसे को कौन क्या था थी थे
        ने पर में से है हैं""",
}

_SETS = [frozenset(words.casefold().split()) for words in _BY_LANGUAGE.values()]
# These may help to rank, but mostly ask for the newest, which comes first anyway.
_OF_TIME = frozenset({"last", "latest", "letzte", "letzten", "zuletzt"})
STOP_WORDS = _OF_TIME.union(*_SETS)
"""Of any language. One of these may be a noun in another, as `hat` is."""


def surely_stop_words(words: AbstractSet[str]) -> frozenset[str]:
    """Return the stop words of the language that a question is in, if that shows."""
    best = max(_SETS, key=lambda stop_words: len(stop_words & words))
    return best if len(best & words) > 1 else frozenset()
