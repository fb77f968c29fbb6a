package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// S3 is a Store in an S3 bucket.
type S3 struct {
	client *s3.Client
	bucket string
}

// NewS3 opens a bucket. With an endpoint set (AWS_ENDPOINT_URL) it uses
// path style, since a stand-in on loopback has no name per bucket.
func NewS3(cfg aws.Config, bucket string) *S3 {
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
		o.DisableLogOutputChecksumValidationSkipped = true
		// Two conditional writes that race may both be told to try again.
		o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
	})
	return &S3{client: client, bucket: bucket}
}

// Get implements Store.
func (s *S3) Get(ctx context.Context, key string, limit int64) (Object, error) {
	out, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: &key})
	if err != nil {
		return Object{}, s.explain("read", key, err)
	}
	defer func() { _ = out.Body.Close() }()
	if size := aws.ToInt64(out.ContentLength); size > limit {
		return Object{}, s.explain("read", key, fmt.Errorf("%w: %d bytes, limit %d", ErrTooLarge, size, limit))
	}
	// With room for all of it, a large state is never in memory twice.
	data := bytes.NewBuffer(make([]byte, 0, max(aws.ToInt64(out.ContentLength), 0)+bytes.MinRead))
	size, err := data.ReadFrom(io.LimitReader(out.Body, limit))
	if err == nil && size == limit {
		if more, _ := io.CopyN(io.Discard, out.Body, 1); more > 0 { // The reply gave no length.
			return Object{}, s.explain("read", key, fmt.Errorf("%w: limit %d", ErrTooLarge, limit))
		}
	}
	return Object{Data: data.Bytes(), Modified: aws.ToTime(out.LastModified)}, s.explain("read", key, err)
}

// Put implements Store.
func (s *S3) Put(ctx context.Context, key string, data []byte) error {
	_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &s.bucket, Key: &key, Body: bytes.NewReader(data)})
	return s.explain("write", key, err)
}

// Create implements Store.
func (s *S3) Create(ctx context.Context, key string, data []byte) error {
	_, err := s.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &s.bucket, Key: &key, Body: bytes.NewReader(data), IfNoneMatch: aws.String("*"),
	})
	return s.explain("create", key, err)
}

// Copy implements Store.
func (s *S3) Copy(ctx context.Context, from, to string) error {
	source := (&url.URL{Path: s.bucket + "/" + from}).EscapedPath()
	_, err := s.client.CopyObject(ctx, &s3.CopyObjectInput{Bucket: &s.bucket, Key: &to, CopySource: &source})
	return s.explain("copy", from, err)
}

// Delete implements Store.
func (s *S3) Delete(ctx context.Context, key string) error {
	_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: &key})
	return s.explain("delete", key, err)
}

// List implements Store.
func (s *S3) List(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, s.explain("list", prefix, err)
		}
		for _, object := range page.Contents {
			keys = append(keys, aws.ToString(object.Key))
		}
	}
	return keys, nil
}

// explain names the object, and maps S3's codes to this package's errors. A
// 403 stays an error: it must never pass for absence.
func (s *S3) explain(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		switch api.ErrorCode() {
		case "NoSuchKey":
			err = ErrNotFound
		case "PreconditionFailed":
			err = ErrExists
		}
	}
	return fmt.Errorf("%s s3://%s/%s: %w", verb, s.bucket, key, err)
}
