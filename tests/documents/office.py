"""Write Word and PowerPoint files from pieces of XML."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

BASE = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{BASE}/{path}"'
    for prefix, path in {
        "a": "drawingml/2006/main",
        "c": "drawingml/2006/chart",
        "d": "drawingml/2006/diagram",
        "mc": "markup-compatibility/2006",
        "p": "presentationml/2006/main",
        "r": "officeDocument/2006/relationships",
        "w": "wordprocessingml/2006/main",
    }.items()
)


def xml(root, content):
    return f"<{root} {NAMESPACES}>{content}</{root}>"


def links(targets):
    """Return relationships, whose ids are their kinds with or without a number."""
    items = "".join(
        f'<Relationship Id="{key}" Type="{BASE}/{key.rstrip("0123456789")}" '
        f'Target="{target}" '
        f'TargetMode="{"External" if ":" in target else "Internal"}"/>'
        for key, target in targets.items()
    )
    return f"<Relationships>{items}</Relationships>"


def zipped(parts, method=ZIP_DEFLATED):
    with ZipFile(file := BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def package(main, parts):
    top = links({"officeDocument": main})
    return zipped({"[Content_Types].xml": "<Types/>", "_rels/.rels": top} | parts)


def docx(body, **related):
    """Return a document. A related part is XML, HTML or an address."""
    targets, parts = {}, {}
    for key, content in related.items():
        if content.startswith("https:"):
            targets[key] = content
        else:
            targets[key] = f"{key}.{'html' if content.startswith('<html') else 'xml'}"
            parts[f"word/{targets[key]}"] = content
    parts["word/document.xml"] = xml("w:document", f"<w:body>{body}</w:body>")
    parts["word/_rels/document.xml.rels"] = links(targets)
    return package("word/document.xml", parts)


def pptx(*slides, **related):
    """Return a deck whose files are numbered backwards. The parts are slide 1's."""
    names = {f"slide{n}": f"s{len(slides) - n}.xml" for n in range(len(slides))}
    order = "".join(f'<p:sldId r:id="{key}"/>' for key in names)
    parts = {f"ppt/{key}.xml": content for key, content in related.items()}
    for name, shapes in zip(names.values(), slides, strict=True):
        parts[f"ppt/{name}"] = slide(shapes)
    parts[f"ppt/_rels/s{len(slides)}.xml.rels"] = links(
        {key: f"/ppt/{key}.xml" for key in related}
    )
    parts["ppt/deck.xml"] = xml("p:presentation", f"<p:sldIdLst>{order}</p:sldIdLst>")
    parts["ppt/_rels/deck.xml.rels"] = links(names)
    return package("ppt/deck.xml", parts)


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def para(content, properties=""):
    content = content if content.startswith("<") else run(content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def slide(shapes):
    return xml("p:sld", f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>")


def drawn(text):
    return f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>"


def shape(text, top=0, left=0, role=None):
    """Return a shape at a place in centimetres."""
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:spPr>"
        f'<a:xfrm><a:off x="{left * 360000}" y="{int(top * 360000)}"/></a:xfrm>'
        f"</p:spPr><p:txBody>{drawn(text)}</p:txBody></p:sp>"
    )


def frame(content):
    return (
        "<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr/></p:nvGraphicFramePr><a:graphic>"
        f"<a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>"
    )
