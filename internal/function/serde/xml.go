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

const maxXMLDepth = 1000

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
	at, depth, tops := root, 0, 0
	var pending []byte // text and CDATA that follow each other are one node
	for {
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
			addAttributes(at, token.Attr)
		case xml.EndElement:
			at = at.parent
			depth--
		case xml.Comment:
			at.add(&xmlNode{kind: xpath.CommentNode, text: string(token)})
		case xml.Directive:
			if bytes.Contains(token, []byte("[")) {
				return nil, sqlerr.Unsupported("XML with declarations in its DOCTYPE")
			}
		}
		switch {
		case err == nil:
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

// addAttributes adds them by name, as Java's documents hold them.
func addAttributes(element *xmlNode, attributes []xml.Attr) {
	slices.SortStableFunc(attributes, func(a, b xml.Attr) int { return strings.Compare(a.Name.Local, b.Name.Local) })
	for _, a := range attributes {
		if a.Name.Space != "xmlns" && a.Name != (xml.Name{Local: "xmlns"}) {
			element.add(&xmlNode{kind: xpath.AttributeNode, name: a.Name.Local, text: a.Value})
		}
	}
}

// xmlCursor implements xpath.NodeNavigator.
type xmlCursor struct{ root, at *xmlNode }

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
	if i < 0 || i >= len(nodes) {
		return false
	}
	c.at = nodes[i]
	return true
}
