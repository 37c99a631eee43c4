package serde

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

const (
	maxXMLDepth = 1000
	maxXMLNodes = 2_000_000 // the memory limit does not count a document's tree
	// maxXPathSteps ends a path whose work is a power of the document's size, since nothing can cancel the library.
	maxXPathSteps = 1 << 27
)

// xmlNode is a part of a document.
type xmlNode struct {
	kind       xpath.NodeType
	name       string // without its prefix, which Spark ignores
	text       string
	parent     *xmlNode
	index      int // among the parent's children, or its attributes
	order      int // in the document
	children   []*xmlNode
	attributes []*xmlNode
}

func (n *xmlNode) add(child *xmlNode) *xmlNode {
	siblings := &n.children
	if child.kind == xpath.AttributeNode {
		siblings = &n.attributes
	}
	child.parent, child.index = n, len(*siblings)
	*siblings = append(*siblings, child)
	return child
}

func (n *xmlNode) appendText(out *strings.Builder) {
	if n.kind == xpath.TextNode {
		out.WriteString(n.text)
	}
	for _, child := range n.children {
		child.appendText(out)
	}
}

// number sets the order of n and all under it, and returns the next.
func (n *xmlNode) number(next int) int {
	n.order = next
	next++
	for _, part := range slices.Concat(n.attributes, n.children) {
		next = part.number(next)
	}
	return next
}

func (n *xmlNode) value() string {
	if len(n.children) == 0 {
		return n.text
	}
	var text strings.Builder
	n.appendText(&text)
	return text.String()
}

// parseXML reads a document. It never opens an entity or a DTD that the text names.
func parseXML(text []byte) (*xmlNode, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // a STRING is decoded already
	root := &xmlNode{kind: xpath.RootNode}
	at, depth, tops, nodes := root, 0, 0, 0
	var pending []byte // text and CDATA that follow each other are one node
	for {
		if nodes > maxXMLNodes {
			return nil, sqlerr.InvalidXML.New("The XML has more than %d elements, attributes and comments.", maxXMLNodes)
		}
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if data, ok := token.(xml.CharData); ok {
			pending = append(pending, data...)
			continue
		}
		if at == root && len(bytes.TrimSpace(pending)) > 0 {
			return nil, sqlerr.InvalidXML.New("The XML has text outside its element.")
		} else if at != root && len(pending) > 0 {
			at.add(&xmlNode{kind: xpath.TextNode, text: string(pending)})
		}
		pending = pending[:0]
		switch token := token.(type) {
		case xml.StartElement:
			if at == root {
				tops++
			}
			if depth++; depth > maxXMLDepth {
				return nil, sqlerr.InvalidXML.New("The XML is nested more than %d deep.", maxXMLDepth)
			}
			at = at.add(&xmlNode{kind: xpath.ElementNode, name: token.Name.Local})
			nodes += 1 + len(token.Attr)
			normalizeSpaces(token.Attr, text[start:decoder.InputOffset()])
			if err := addAttributes(at, token.Attr); err != nil {
				return nil, err
			}
		case xml.EndElement:
			at = at.parent
			depth--
		case xml.Comment:
			nodes++
			at.add(&xmlNode{kind: xpath.CommentNode, text: string(token)})
		case xml.Directive:
			if bytes.Contains(token, []byte("[")) {
				return nil, sqlerr.Unsupported("XML with declarations in its DOCTYPE")
			}
		}
		switch {
		case err == nil:
		case strings.HasPrefix(err.Error(), `xml: unsupported version "1.1"`):
			return nil, sqlerr.Unsupported("XML 1.1")
		case !errors.Is(err, io.EOF):
			return nil, sqlerr.InvalidXML.New("%w.", err)
		case tops != 1:
			return nil, sqlerr.InvalidXML.New("The XML has %d outermost elements, and not one.", tops)
		default:
			root.number(0)
			return root, nil
		}
	}
}

// normalizeSpaces makes a space of each tab and line break in a tag's attributes, as XML asks and encoding/xml does not.
// One that is written as &#10; stays, and only the tag's own text tells them apart.
func normalizeSpaces(attributes []xml.Attr, tag []byte) {
	if !slices.ContainsFunc(attributes, func(a xml.Attr) bool { return strings.ContainsAny(a.Value, "\t\n") }) {
		return
	}
	spaced := strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(string(tag))
	token, _ := xml.NewDecoder(strings.NewReader(spaced)).RawToken() // the tag has been read once
	again, _ := token.(xml.StartElement)
	for i, a := range again.Attr {
		attributes[i].Value = a.Value
	}
}

// addAttributes adds them by name, as Java's documents hold them.
func addAttributes(element *xmlNode, attributes []xml.Attr) error {
	slices.SortStableFunc(attributes, func(a, b xml.Attr) int { return strings.Compare(a.Name.Local, b.Name.Local) })
	for i, a := range attributes {
		if i > 0 && a.Name == attributes[i-1].Name {
			return sqlerr.InvalidXML.New("The element <%s> has the attribute %s twice.", element.name, a.Name.Local)
		}
		if a.Name.Space != "xmlns" && a.Name != (xml.Name{Local: "xmlns"}) {
			element.add(&xmlNode{kind: xpath.AttributeNode, name: a.Name.Local, text: a.Value})
		}
	}
	return nil
}

// xmlCursor implements xpath.NodeNavigator.
type xmlCursor struct {
	root, at  *xmlNode
	stepsLeft *int // shared with its copies
}

func (c *xmlCursor) NodeType() xpath.NodeType  { return c.at.kind }
func (c *xmlCursor) LocalName() string         { return c.at.name }
func (c *xmlCursor) Value() string             { return c.at.value() }
func (c *xmlCursor) Prefix() string            { return "" }
func (c *xmlCursor) Copy() xpath.NodeNavigator { return new(*c) }
func (c *xmlCursor) MoveToRoot()               { c.at = c.root }
func (c *xmlCursor) MoveToChild() bool         { return c.moveAmong(c.at.children, 0) }
func (c *xmlCursor) MoveToFirst() bool         { return c.at.index > 0 && c.moveAmong(c.siblings(), 0) }
func (c *xmlCursor) MoveToNext() bool          { return c.moveAmong(c.siblings(), c.at.index+1) }
func (c *xmlCursor) MoveToPrevious() bool      { return c.moveAmong(c.siblings(), c.at.index-1) }

// Identity implements xpath.NodeIdentity. Without it the library tells nodes apart by counting their siblings.
func (c *xmlCursor) Identity() uint64 { return uint64(c.at.order) }

func (c *xmlCursor) MoveToParent() bool {
	if c.at == c.root {
		return false
	}
	c.at = c.at.parent
	return true
}

func (c *xmlCursor) MoveToNextAttribute() bool {
	if c.at.kind == xpath.AttributeNode {
		return c.moveAmong(c.at.parent.attributes, c.at.index+1)
	}
	return c.moveAmong(c.at.attributes, 0)
}

func (c *xmlCursor) MoveTo(other xpath.NodeNavigator) bool {
	*c = *other.(*xmlCursor)
	return true
}

func (c *xmlCursor) siblings() []*xmlNode {
	if c.at == c.root || c.at.kind == xpath.AttributeNode {
		return nil
	}
	return c.at.parent.children
}

func (c *xmlCursor) moveAmong(nodes []*xmlNode, i int) bool {
	if *c.stepsLeft--; *c.stepsLeft < 0 {
		panic("it takes too many steps in this document")
	}
	if i < 0 || i >= len(nodes) {
		return false
	}
	c.at = nodes[i]
	return true
}
