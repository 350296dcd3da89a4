"""XML, with no entities and within the limits."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from inkstand.drivers.errors import UnreadableFileError, damaged_if
from inkstand.drivers.limits import MAX_ELEMENTS, MAX_INK_NESTING, require_within


def parse_xml(data: bytes) -> Element:
    require_within(data.count(b"<") - data.count(b"</"), MAX_ELEMENTS, "elements in a pen file")
    try:
        with damaged_if("XML", ParseError, LookupError):
            root: Element = ElementTree.fromstring(data.lstrip())
    except (DefusedXmlException, ValueError) as error:
        raise UnreadableFileError("The XML declares entities or an unusual encoding. Export it plain.") from error
    level, depth = [root], 0
    while level := [child for element in level for child in element]:
        require_within(depth := depth + 1, MAX_INK_NESTING, "levels of nesting")
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
