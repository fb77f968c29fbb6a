package devstack

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awscredentials "github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/sam"
)

// Where everything is, in moto.
const (
	Region  = "us-east-1"
	Account = "123456789012"
)

// dummyKey is both halves of the credentials, which moto does not check.
const dummyKey = "local"

var (
	//go:embed moto_shortcuts.py
	motoShortcuts string
	//go:embed moto_server.py
	motoServer string
)

func (s *Stack) startAWS(ctx context.Context, ports ports) error {
	cmd := s.command("python", "-I", "-c", motoShortcuts+motoServer, loopback, ports.moto)
	cmd.Env = append(cmd.Env, "MOTO_DISABLE_GLOBAL_CORS=yes", "AWS_EC2_METADATA_DISABLED=true")
	if err := s.serve(ctx, "moto", cmd, listening(ports.moto)); err != nil {
		return err
	}
	s.moto = proxy.NewMoto(address(ports.moto))
	var front proxy.Proxy
	s.cleanup.add(front.Close)
	endpoint, err := front.ServeAWS(s.moto, http.NotFoundHandler())
	if err != nil {
		return err
	}
	s.AWS = awsConfig(endpoint)

	// moto loads a service at its first call. Have that happen while the cluster is still starting.
	if _, err := dynamodb.NewFromConfig(s.AWS).ListTables(ctx, &dynamodb.ListTablesInput{}); err != nil {
		return fmt.Errorf("reach moto: %w", err)
	}
	return nil
}

// awsConfig reads nothing from the environment, so that it can never lead to a real account.
func awsConfig(endpoint string) aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: &endpoint,
		Credentials:  awscredentials.NewStaticCredentialsProvider(dummyKey, dummyKey, ""),
	}
}

// NewS3 returns an S3 client that puts the bucket in the path, as the local stack requires.
func NewS3(config aws.Config) *s3.Client {
	return s3.NewFromConfig(config, func(o *s3.Options) {
		o.UsePathStyle = true
		o.DisableLogOutputChecksumValidationSkipped = true
	})
}

func (s *Stack) createStorage(ctx context.Context, template *sam.Template) error {
	if _, err := dynamodb.NewFromConfig(s.AWS).CreateTable(ctx, &template.Table); err != nil {
		return err
	}
	client, bucket := NewS3(s.AWS), &template.Bucket.Name
	if _, err := client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: bucket}); err != nil {
		return err
	}
	if !template.Bucket.Versioned {
		return nil
	}
	_, err := client.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket:                  bucket,
		VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusEnabled},
	})
	return err
}
