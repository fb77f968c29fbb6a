package iam

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/proxy"
)

func TestAPolicyAllowsOnlyWhatItsStatementsCover(t *testing.T) {
	const allow = `{"Effect": "Allow", "Action": "s3:*", "Resource": "*"`
	request := Request{Action: "s3:GetObject", Resource: "b/runs/1/x", Context: map[string][]string{"one": {"1"}, "many": {"a/1", "b"}}}
	for name, tc := range map[string]struct {
		statements string
		want       bool
	}{
		"nothing is allowed by default": {``, false},
		"a star crosses slashes":        {`{"Effect": "Allow", "Action": ["s3:get*"], "Resource": "b/*/?"}`, true},
		"a resource matches as a whole": {`{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "b/runs/1"}`, false},
		"another action":                {`{"Effect": "Allow", "Action": "s3:PutObject", "Resource": "*"}`, false},
		"a later denial wins":           {allow + `}, {"Effect": "Deny", "Action": "*", "Resource": "b/*"}`, false},
		"a variable is filled in":       {`{"Effect": "Allow", "Action": "*", "Resource": "b/runs/${one}/*"}`, true},
		"a condition holds":             {allow + `, "Condition": {"StringEquals": {"one": ["0", "1"]}}}`, true},
		"a missing key is like nothing": {allow + `, "Condition": {"ArnLike": {"none": "*"}}}`, false},
		"all values must match":         {allow + `, "Condition": {"ForAllValues:StringLike": {"many": "a/*"}}}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			var policy Policy
			require.NoError(t, json.Unmarshal([]byte(`{"Statement": [`+tc.statements+`]}`), &policy))
			assert.Equal(t, tc.want, policy.Allows(request))
		})
	}
}

func TestAStatementThatCannotBeJudgedIsRefused(t *testing.T) {
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"NotAction": "s3:*"}`), new(Statement)), "NotAction")
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"Condition": {"IpAddress": {}}}`), new(Statement)), "IpAddress")
}

func TestWhatACallNeeds(t *testing.T) {
	for name, tc := range map[string]struct {
		call       proxy.Call
		body, want string
		status     int
	}{
		"a missing key needs a listing": {
			call: proxy.Call{Service: "s3", Operation: "HeadObject", Resource: "b", Name: "k"}, status: http.StatusNotFound,
			want: "s3:GetObject arn:aws:s3:::b/k; s3:ListBucket arn:aws:s3:::b",
		},
		"a copy reads its source": {
			call: proxy.Call{Service: "s3", Operation: "CopyObject", Resource: "b", Name: "k"},
			want: "s3:PutObject arn:aws:s3:::b/k; s3:GetObject arn:aws:s3:::a/x y",
		},
		"an index is a resource": {
			call: proxy.Call{Service: "dynamodb", Operation: "Query"}, body: `{"TableName": "t", "IndexName": "due"}`,
			want: "dynamodb:Query arn:aws:dynamodb:r:1:table/t/index/due",
		},
		"a transaction needs each part": {
			call: proxy.Call{Service: "dynamodb", Operation: "TransactWriteItems"},
			body: `{"TransactItems": [{"ConditionCheck": {"TableName": "t"}}, {"Put": {"TableName": "u"}}]}`,
			want: "dynamodb:ConditionCheckItem arn:aws:dynamodb:r:1:table/t; dynamodb:PutItem arn:aws:dynamodb:r:1:table/u",
		},
		"a batch names its table": {
			call: proxy.Call{Service: "dynamodb", Operation: "BatchWriteItem"}, body: `{"RequestItems": {"t": [{"PutRequest": {}}]}}`,
			want: "dynamodb:BatchWriteItem arn:aws:dynamodb:r:1:table/t",
		},
		"tags need a right of their own": {
			call: proxy.Call{Service: "sts", Operation: "AssumeRole", Resource: "role"}, body: "Action=AssumeRole&Tags.member.1.Key=a",
			want: "sts:AssumeRole role; sts:TagSession role",
		},
		"a build belongs to its project": {
			call: proxy.Call{Service: "codebuild", Operation: "BatchGetBuilds"}, body: `{"ids": ["p:1", "arn:aws:codebuild:r:1:build/q:2"]}`,
			want: "codebuild:BatchGetBuilds arn:aws:codebuild:r:1:project/p; codebuild:BatchGetBuilds arn:aws:codebuild:r:1:project/q",
		},
		"an unknown call needs every resource": {call: proxy.Call{Service: "sqs", Operation: "SendMessage"}, want: "sqs:SendMessage *"},
	} {
		t.Run(name, func(t *testing.T) {
			tc.call.Request, tc.call.Body = httptest.NewRequest(http.MethodPost, "/", nil), []byte(tc.body)
			tc.call.Request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=key/20260101/r/"+string(tc.call.Service)+"/aws4_request")
			if tc.call.Operation == "CopyObject" {
				tc.call.Request.Header.Set("X-Amz-Copy-Source", "a/x%20y")
			}
			var got []string
			for _, request := range requests(tc.call, tc.status, "1") {
				got = append(got, request.Action+" "+request.Resource)
			}
			assert.Equal(t, tc.want, strings.Join(got, "; "))
		})
	}
}
