package simulator

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"hash"
	"strings"
)

const ecdsaScheme = "ecdsa-p256"

var hashes = map[string]func() hash.Hash{"hmac-sha1": sha1.New, "hmac-sha256": sha256.New, "hmac-sha512": sha512.New}

// key is a shared secret or a private key.
type key struct {
	shared  []byte
	private *ecdsa.PrivateKey
}

func (k key) sign(scheme string, message []byte) []byte {
	if k.private != nil {
		sum := sha256.Sum256(message)
		signature, _ := ecdsa.SignASN1(rand.Reader, k.private, sum[:]) // the key was checked, and rand never fails
		return signature
	}
	mac := hmac.New(hashes[scheme], k.shared)
	mac.Write(message)
	return mac.Sum(nil)
}

// key derives the signing key. Its errors never quote the secret.
func (s *Signature) key(secret string) (k key, err error) {
	switch {
	case secret == "":
		return k, errors.New("the secret is empty")
	case s.Scheme == ecdsaScheme:
		if k.private = parsePrivateKey(secret); k.private == nil {
			return k, errors.New("this provider signs with a P-256 private key, as PEM or base64, and the secret is not one; 'dejahook keygen' makes a pair")
		}
	case s.Key == "base64":
		text := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(strings.TrimPrefix(secret, "whsec_"))
		if k.shared, err = base64.RawStdEncoding.DecodeString(text); err != nil {
			return k, errors.New("this provider's secrets are whsec_ followed by base64, and the one given is not base64")
		}
	case s.Key == "hex":
		if k.shared, err = hex.DecodeString(secret); err != nil {
			return k, errors.New("this provider's secrets are hexadecimal, and the one given is not")
		}
	default:
		k.shared = []byte(secret)
	}
	return k, nil
}

func parsePrivateKey(secret string) *ecdsa.PrivateKey {
	der, _ := base64.StdEncoding.DecodeString(secret) // what is not base64 fails to parse below
	for block, rest := pem.Decode([]byte(secret)); block != nil; block, rest = pem.Decode(rest) {
		der = block.Bytes // OpenSSL puts the curve's parameters first
	}
	private, err := x509.ParseECPrivateKey(der)
	if err != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(der)
		private, _ = parsed.(*ecdsa.PrivateKey)
	}
	if private == nil || private.Curve != elliptic.P256() {
		return nil
	}
	return private
}

// NewSecret makes a secret in the vendor's format. Where the vendor signs with a private key, it
// also returns the public key for the receiver, as base64 of its DER form.
func (s *Signature) NewSecret() (secret, public string) {
	random := make([]byte, 24)
	rand.Read(random)
	switch {
	case s.Scheme == ecdsaScheme:
		private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // none of these fails for P-256
		privateDER, _ := x509.MarshalPKCS8PrivateKey(private)
		publicDER, _ := x509.MarshalPKIXPublicKey(private.Public())
		return base64.StdEncoding.EncodeToString(privateDER), base64.StdEncoding.EncodeToString(publicDER)
	case s.Key == "base64":
		return "whsec_" + base64.StdEncoding.EncodeToString(random), ""
	}
	return hex.EncodeToString(random), ""
}

// otherKey returns a key that no receiver knows.
func (s *Signature) otherKey() key {
	secret, _ := s.NewSecret()
	k, _ := s.key(secret) // it is in the vendor's format
	return k
}
