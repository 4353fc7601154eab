package sdk_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	paddle "github.com/PaddleHQ/paddle-go-sdk/v4"
	"github.com/PaddleHQ/paddle-go-sdk/v4/pkg/paddlenotification"
	"github.com/google/go-github/v93/github"
	razorpay "github.com/razorpay/razorpay-go/utils"
	"github.com/sendgrid/sendgrid-go/helpers/eventwebhook"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"
	svix "github.com/svix/svix-webhooks/go"
	"github.com/tidwall/gjson"
	twilio "github.com/twilio/twilio-go/client"
)

// fact is what an SDK made of one event.
type fact struct {
	id, object, state, amount string
	// money is set for the event that has the effect, and rank orders the states of a lifecycle.
	money bool
	rank  int
	at    time.Time
	// reply is the answer that a handshake asks for.
	reply string
}

// parser verifies a request with a vendor's SDK, and parses it into the SDK's types where it has any.
type parser func(secret string, r *http.Request, body []byte) ([]fact, error)

var errForged = errors.New("the SDK refuses the signature")

func rank(state string, order ...string) int { return slices.Index(order, state) + 1 }

func invoice(id string, body []byte, verified error) ([]fact, error) {
	data := gjson.GetBytes(body, "data")
	f := fact{id: id, object: data.Get("id").Str, state: data.Get("status").Str, amount: data.Get("amount").Str}
	f.money, f.rank = gjson.GetBytes(body, "type").Str == "invoice.paid", rank(f.state, "draft", "open", "paid")
	return []fact{f}, verified
}

var parsers = map[string]parser{
	"standard-webhooks": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		hook, err := standard.NewWebhook(secret)
		return invoice(r.Header.Get("webhook-id"), body, cmp.Or(err, hook.Verify(body, r.Header)))
	},
	"svix": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		hook, err := svix.NewWebhook(secret)
		return invoice(r.Header.Get("svix-id"), body, cmp.Or(err, hook.Verify(body, r.Header)))
	},
	"stripe": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		event, err := webhook.ConstructEvent(body, r.Header.Get("Stripe-Signature"), secret)
		if err != nil {
			return nil, err
		}
		switch event.Type {
		case stripe.EventTypePaymentIntentSucceeded:
			var intent stripe.PaymentIntent
			err := json.Unmarshal(event.Data.Raw, &intent)
			return []fact{{id: event.ID, object: intent.ID, amount: fmt.Sprint(intent.AmountReceived), money: intent.Customer.ID != ""}}, err
		case stripe.EventTypeRefundCreated:
			var refund stripe.Refund
			err := json.Unmarshal(event.Data.Raw, &refund)
			return []fact{{id: event.ID, object: refund.ID, amount: fmt.Sprint(-refund.Amount), money: refund.PaymentIntent != nil}}, err
		case stripe.EventTypeCustomerSubscriptionCreated, stripe.EventTypeCustomerSubscriptionUpdated, stripe.EventTypeCustomerSubscriptionDeleted:
			var s stripe.Subscription
			err := json.Unmarshal(event.Data.Raw, &s)
			state := string(s.Status)
			return []fact{{id: event.ID, object: s.ID, state: state, rank: rank(state, "incomplete", "active", "canceled"), at: time.Unix(event.Created, 0)}}, err
		}
		return nil, nil
	},
	"github": func(secret string, r *http.Request, _ []byte) ([]fact, error) {
		payload, err := github.ValidatePayload(r, []byte(secret))
		if err != nil || github.EventForType(github.WebHookType(r)) == nil {
			return nil, err
		}
		event, err := github.ParseWebHook(github.WebHookType(r), payload)
		run, ok := event.(*github.WorkflowRunEvent)
		if !ok {
			return nil, err
		}
		state := run.GetWorkflowRun().GetStatus()
		return []fact{{
			id: github.DeliveryID(r), object: fmt.Sprint(run.GetWorkflowRun().GetID()), state: state,
			money: run.GetAction() == "completed", rank: rank(state, "queued", "in_progress", "completed"),
		}}, nil
	},
	"slack": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		verifier, err := slack.NewSecretsVerifier(r.Header, secret)
		if err != nil {
			return nil, err
		}
		if _, err = verifier.Write(body); cmp.Or(err, verifier.Ensure()) != nil {
			return nil, errForged
		}
		if gjson.GetBytes(body, "event.type").Str == "dejahook.unknown" {
			return nil, nil
		}
		event, err := slackevents.ParseEvent(body, slackevents.OptionNoVerifyToken())
		if challenge, ok := event.Data.(*slackevents.EventsAPIURLVerificationEvent); ok {
			return []fact{{reply: challenge.Challenge}}, err
		}
		message, ok := event.InnerEvent.Data.(*slackevents.MessageEvent)
		if !ok {
			return nil, err
		}
		return []fact{{id: event.Data.(*slackevents.EventsAPICallbackEvent).EventID, object: message.TimeStamp, money: true}}, nil
	},
	"twilio": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		validator := twilio.NewRequestValidator(secret)
		if !validator.ValidateBody("http://"+r.Host+r.RequestURI, body, r.Header.Get("X-Twilio-Signature")) {
			return nil, errForged
		}
		form, err := url.ParseQuery(string(body))
		state := form.Get("MessageStatus")
		return []fact{{id: r.Header.Get("I-Twilio-Idempotency-Token"), object: form.Get("MessageSid"), state: state, money: state == "delivered", rank: rank(state, "queued", "sent", "delivered")}}, err
	},
	"paddle": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		if ok, err := paddle.NewWebhookVerifier(secret, paddle.VerifierWithTimestampTolerance(time.Minute)).Verify(r); !ok {
			return nil, cmp.Or(err, errForged)
		}
		var event paddlenotification.TransactionCompleted
		err := json.Unmarshal(body, &event)
		state := string(event.Data.Status)
		return []fact{{
			id: event.EventID, object: event.Data.ID, state: state, amount: event.Data.Details.Totals.GrandTotal,
			money: event.EventType == paddlenotification.EventTypeNameTransactionCompleted, rank: rank(state, "ready", "paid", "completed"),
		}}, err
	},
	"sendgrid": func(public string, r *http.Request, body []byte) (facts []fact, err error) {
		key, err := eventwebhook.ConvertPublicKeyBase64ToECDSA(public)
		if err != nil {
			return nil, err
		}
		if ok, err := eventwebhook.VerifySignature(key, body, r.Header.Get(eventwebhook.VerificationHTTPHeader), r.Header.Get(eventwebhook.TimestampHTTPHeader)); !ok {
			return nil, cmp.Or(err, errForged)
		}
		for _, event := range gjson.ParseBytes(body).Array() {
			state := event.Get("event").Str
			facts = append(facts, fact{id: event.Get("sg_event_id").Str, object: event.Get("sg_message_id").Str, state: state, money: state == "delivered", rank: rank(state, "processed", "delivered")})
		}
		return facts, nil
	},
	"razorpay": func(secret string, r *http.Request, body []byte) ([]fact, error) {
		if !razorpay.VerifyWebhookSignature(string(body), r.Header.Get("X-Razorpay-Signature"), secret) {
			return nil, errForged
		}
		payment := gjson.GetBytes(body, "payload.payment.entity")
		state := payment.Get("status").Str
		return []fact{{
			id: r.Header.Get("X-Razorpay-Event-Id"), object: payment.Get("id").Str, state: state, amount: payment.Get("amount").Raw,
			money: gjson.GetBytes(body, "event").Str == "payment.captured", rank: rank(state, "authorized", "captured"),
		}}, nil
	},
}
