// Package receiver is the webhook receiver that the demo and the tests share. It is correct
// unless given a Trait, and it verifies and parses by itself, with no help from the simulator.
package receiver

// Trait is a fault, or a correct but unusual habit.
type Trait string

// Faults that do something twice.
const (
	NoDedupe          Trait = "no-dedupe"
	InboxNotDeduped   Trait = "inbox-not-deduped"
	BalanceNotDeduped Trait = "balance-not-deduped"
	KeyOnSignature    Trait = "key-on-signature"
	KeyOnBody         Trait = "key-on-body"
	KeyExpires        Trait = "key-expires"
	CheckThenInsert   Trait = "check-then-insert"
	MarksAfter        Trait = "marks-after"
	KeyInMemory       Trait = "key-in-memory"
	// ForgetsOlderKeys remembers only the latest event of each account.
	ForgetsOlderKeys Trait = "forgets-older-keys"
	DoublesLate      Trait = "doubles-late"
	DoublesAlways    Trait = "doubles-always"
)

// Faults that lose something.
const (
	KeyTooBroad      Trait = "key-too-broad"
	KeyOnObject      Trait = "key-on-object"
	BalanceRace      Trait = "balance-race"
	StopsOnHangUp    Trait = "stops-on-hang-up"
	WorksLater       Trait = "works-later"
	QueueInMemory    Trait = "queue-in-memory"
	SwallowsErrors   Trait = "swallows-errors"
	DropsEarlyRefund Trait = "drops-early-refund"
)

// Faults of order, authenticity and tolerance.
const (
	LastArrivalWins    Trait = "last-arrival-wins"
	CompareThenWrite   Trait = "compare-then-write"
	NoVerify           Trait = "no-verify"
	SignatureOptional  Trait = "signature-optional"
	SignaturePrefix    Trait = "signature-prefix"
	NoWindow           Trait = "no-window"
	KeyBeforeVerify    Trait = "key-before-verify"
	VerifiesReencoded  Trait = "verifies-reencoded"
	RefusesDuplicates  Trait = "refuses-duplicates"
	RefusesNewFields   Trait = "refuses-new-fields"
	RefusesUnknownType Trait = "refuses-unknown-type"
	SmallBodyLimit     Trait = "small-body-limit"
	FloatAmounts       Trait = "float-amounts"
	RoundsAmounts      Trait = "rounds-amounts"
	TooSlow            Trait = "too-slow"
	SlowOnDuplicates   Trait = "slow-on-duplicates"
	NewAckEachTime     Trait = "new-ack-each-time"
)

// Faults of the sync with Octane's pull API.
const (
	SyncHasOwnKeys    Trait = "sync-has-own-keys"
	SyncReadsOnePage  Trait = "sync-reads-one-page"
	SyncIgnoresVoids  Trait = "sync-ignores-voids"
	SyncRetriesAtOnce Trait = "sync-retries-at-once"
	SyncSkipsRefunds  Trait = "sync-skips-refunds"
)

// Habits of correct receivers.
const (
	LaggingQueue  Trait = "lagging-queue"
	OneAtATime    Trait = "one-at-a-time"
	BusyConflict  Trait = "busy-conflict"
	NoKeepAlive   Trait = "no-keep-alive"
	Cents         Trait = "cents"
	WantsParent   Trait = "wants-parent"
	DeletesAtEnd  Trait = "deletes-at-end"
	OpeningCredit Trait = "opening-credit"
)
