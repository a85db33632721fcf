package gltfdoc

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

// FileName returns the name that a URI spells. Some writers escape nothing, so a URI that cannot
// be unescaped is the name as it stands.
func FileName(uri string) string {
	if name, err := url.PathUnescape(uri); err == nil && utf8.ValidString(name) {
		return name
	}
	return uri
}

// DataURI is a URI that holds its own data.
type DataURI struct {
	MediaType string
	isBase64  bool
	payload   string
}

// ParseDataURI reports whether uri is a data URI, and splits it.
func ParseDataURI(uri string) (DataURI, bool) {
	const scheme = "data:"
	if len(uri) < len(scheme) || !strings.EqualFold(uri[:len(scheme)], scheme) {
		return DataURI{}, false
	}
	header, payload, _ := strings.Cut(uri[len(scheme):], ",")
	mediaType, _, _ := strings.Cut(header, ";")
	return DataURI{mediaType, strings.HasSuffix(header, ";base64"), payload}, true
}

// Bytes decodes the data.
func (u DataURI) Bytes() ([]byte, error) {
	payload, err := u.payload, error(nil)
	if strings.Contains(payload, "%") {
		if payload, err = url.PathUnescape(payload); err != nil {
			return nil, fmt.Errorf("its data URI is damaged: %w", err)
		}
	}
	if !u.isBase64 {
		return []byte(payload), nil
	}
	payload = strings.TrimRight(payload, "=\r\n ")
	data, err := base64.RawStdEncoding.AppendDecode(nil, BytesOf(payload))
	if err != nil {
		return nil, fmt.Errorf("its data URI is damaged: %w", err)
	}
	return data, nil
}
