AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: lull stamps runs, plans Terraform and syncs secrets for Kubernetes clusters, with no controller running in them.

# `lull dev` and the tests read the table, the bucket, the functions, their events and their roles from this file.

Metadata:
  AWS::CloudFormation::Interface:
    ParameterGroups:
      - Label: {default: What to deploy}
        Parameters: [EnableStamp, EnablePlan, EnableSync, EnableDoorbell]
      - Label: {default: Monitoring}
        Parameters: [AlarmEmail, EventBus, LogRetentionDays]
      - Label: {default: Other accounts}
        Parameters: [AmbientRoles, EventSourceAccounts]
      - Label: {default: Network}
        Parameters: [SubnetIds, SecurityGroupIds, RunnerSubnetIds, RunnerSecurityGroupIds, RunnerVpcId, AllowNetworks]
      - Label: {default: Capacity}
        Parameters:
          - Lease
          - Copies
          - JobMemory
          - StampMemory
          - PlanMemory
          - SyncMemory
          - RunnerMemory
          - JobConcurrency
          - RunnerConcurrency
          - DoorbellConcurrency
      - Label: {default: Secrets}
        Parameters: [ExternalSecretsProfile, ControllerClass, ClusterStores]
      - Label: {default: Terraform}
        Parameters:
          - CrossNamespaceRefs
          - TerraformTool
          - TerraformVersion
          - TerraformReleases
          - FluxNamespace
          - SourceURL
          - SourceBucketNames
          - SourceBuckets
          - MinInterval
          - RunRetentionDays
          - RunnerImage
          - CodeBuildImage
          - CodeBuildComputeType
          - CodeBuildMaxTimeout

Parameters:
  EnableStamp:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether to serve Runnables and Stacks.
  EnablePlan:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether to serve Terraform objects and Configurations. Only this job needs a container image.
  EnableSync:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether to serve ExternalSecrets.
  EnableDoorbell:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether to create the public URL by which an API server can wake the jobs.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: ^([^@ ]+@[^@ ]+)?$
    Description: An address to subscribe to the alarms' topic.
  EventBus:
    Type: String
    Default: default
    AllowedPattern: ^[A-Za-z0-9._-]*$
    Description: The name of the EventBridge bus that is told of waiting plans and failing objects. Empty publishes nothing.
  EventSourceAccounts:
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^([0-9]{12})?$
    Description: Other accounts that may forward their events to this region's default bus.
  SubnetIds:
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^(subnet-[0-9a-f]+)?$
    Description: Private subnets for stamp, plan and sync. They need a route to AWS and to each cluster. Empty means no VPC.
  SecurityGroupIds:
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^(sg-[0-9a-f]+)?$
    Description: Their security groups. Required with SubnetIds.
  RunnerSubnetIds:
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^(subnet-[0-9a-f]+)?$
    Description: Private subnets for the runner, which runs the code of modules. Empty means no VPC.
  RunnerSecurityGroupIds:
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^(sg-[0-9a-f]+)?$
    Description: Its security groups. Required with RunnerSubnetIds.
  RunnerVpcId:
    Type: String
    Default: ""
    AllowedPattern: ^(vpc-[0-9a-f]+)?$
    Description: The VPC of RunnerSubnetIds. Required when CodeBuildImage is set as well.
  Lease:
    Type: String
    Default: 60s
    AllowedPattern: ^([0-9]+(ms|s|m))+$
    Description: How long a killed invocation's work waits before another takes it up.
  Copies:
    Type: Number
    Default: 4
    MinValue: 0
    Description: How many copies of itself a function may start when much is due.
  AllowNetworks:
    Type: String
    Default: ""
    Description: Private networks that a URL in a manifest may reach, as comma-separated CIDRs.
  ExternalSecretsProfile:
    Type: String
    Default: ""
    AllowedValues: ["", classic, current]
    Description: Whether sync behaves as old or as new releases of External Secrets Operator. Empty follows each cluster's API version.
  ControllerClass:
    Type: String
    Default: default
    Description: The spec.controller of the secret stores that sync serves, besides those that name none.
  ClusterStores:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether sync serves ClusterSecretStores and the ExternalSecrets that name one.
  AmbientRoles:
    Type: CommaDelimitedList
    Default: ""
    Description: ARNs of the roles that a cluster's record may name as its ambientRole. sync can assume no others.
  CrossNamespaceRefs:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Whether a Terraform object may name a source, a dependency or a CLI configuration in another namespace.
  TerraformTool:
    Type: String
    Default: tofu
    AllowedValues: [tofu, terraform]
    Description: The program that runs modules.
  TerraformVersion:
    Type: String
    Default: ""
    Description: Its version, for objects that ask for none. Empty means the one in the runner's image.
  TerraformReleases:
    Type: String
    Default: ""
    Description: The base URL of a mirror of that program's releases. Empty means its official site.
  FluxNamespace:
    Type: String
    Default: flux-system
    Description: The namespace of Flux's source-controller.
  SourceURL:
    Type: String
    Default: ""
    Description: Where plan reaches source-controller, as comma-separated [CLUSTER=]URL. Empty means through each API server.
  SourceBucketNames:
    Type: CommaDelimitedList
    Default: ""
    Description: Buckets in this region that hold module archives. plan can read them, and an upload wakes it.
  SourceBuckets:
    Type: String
    Default: ""
    Description: Who may use which of those archives, as comma-separated [[CLUSTER/]NAMESPACE=]BUCKET[/PREFIX].
  MinInterval:
    Type: String
    Default: ""
    AllowedPattern: ^([0-9]+(s|m|h))*$
    Description: The shortest interval that a Terraform object can have, such as 10m. Empty means none.
  RunRetentionDays:
    Type: Number
    Default: 30
    MinValue: 7
    Description: How long the logs and plans of Terraform runs are kept. States are kept for good.
  RunnerImage:
    Type: String
    Default: none
    Description: The ECR URI of a runner's image that you have built. Used only after `sam build --exclude RunnerFunction`.
  CodeBuildImage:
    Type: String
    Default: ""
    AllowedPattern: ^([0-9]{12}\.dkr\.ecr\.[a-z0-9-]+\.amazonaws\.com/.+)?$
    Description: The ECR URI of the runner's image in this region, for runs of over 12 minutes. Empty means no CodeBuild project.
  CodeBuildComputeType:
    Type: String
    Default: BUILD_GENERAL1_SMALL
    AllowedValues: [BUILD_GENERAL1_SMALL, BUILD_GENERAL1_MEDIUM, BUILD_GENERAL1_LARGE]
    Description: The size of the machine for such a run.
  CodeBuildMaxTimeout:
    Type: String
    Default: 8h
    AllowedPattern: ^([0-9]+(m|h))+$
    Description: The longest that an object may ask such a run to take, from 5m to 35h.
  JobMemory:
    Type: Number
    Default: 256
    MinValue: 128
    MaxValue: 10240
    Description: Memory of stamp, plan and sync, in MB. Their share of a CPU, and the price of lingering, grow with it.
  StampMemory:
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 10240
    Description: Memory of stamp alone, 128 MB or more. 0 means JobMemory.
  PlanMemory:
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 10240
    Description: Memory of plan alone, 128 MB or more. 0 means JobMemory.
  SyncMemory:
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 10240
    Description: Memory of sync alone, 128 MB or more. 0 means JobMemory.
  RunnerMemory:
    Type: Number
    Default: 2048
    MinValue: 512
    MaxValue: 10240
    Description: Memory of the runner, in MB.
  JobConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: The most invocations of each of stamp, plan and sync at once. Allow at least Copies plus 3. 0 sets no cap.
  RunnerConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: The most Terraform runs in Lambda at once. 0 sets no cap.
  DoorbellConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: The most invocations of the doorbell at once, which bounds what a flood costs. 0 sets no cap.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
    Description: How long the functions' logs are kept.

Conditions:
  HasStamp: !Equals [!Ref EnableStamp, "true"]
  HasPlan: !Equals [!Ref EnablePlan, "true"]
  HasSync: !Equals [!Ref EnableSync, "true"]
  HasDoorbell: !And
    - !Equals [!Ref EnableDoorbell, "true"]
    - !Or [!Condition HasStamp, !Condition HasPlan, !Condition HasSync]
  HasAmbientRoles: !And [!Condition HasSync, !Not [!Equals [!Join ["", !Ref AmbientRoles], ""]]]
  HasSourceBuckets: !And [!Condition HasPlan, !Not [!Equals [!Join ["", !Ref SourceBucketNames], ""]]]
  HasCodeBuild: !And [!Condition HasPlan, !Not [!Equals [!Ref CodeBuildImage, ""]]]
  HasEventSourceAccounts: !Not [!Equals [!Join ["", !Ref EventSourceAccounts], ""]]
  HasEventBus: !Not [!Equals [!Ref EventBus, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  JobsInVpc: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  RunnerInVpc: !Not [!Equals [!Join ["", !Ref RunnerSubnetIds], ""]]
  AnyInVpc: !Or [!Condition JobsInVpc, !Condition RunnerInVpc]
  BuildsInVpc: !And [!Condition HasCodeBuild, !Condition RunnerInVpc]
  SizesStamp: !Not [!Equals [!Ref StampMemory, 0]]
  SizesPlan: !Not [!Equals [!Ref PlanMemory, 0]]
  SizesSync: !Not [!Equals [!Ref SyncMemory, 0]]
  CapsJobs: !Not [!Equals [!Ref JobConcurrency, 0]]
  CapsRunner: !Not [!Equals [!Ref RunnerConcurrency, 0]]
  CapsDoorbell: !Not [!Equals [!Ref DoorbellConcurrency, 0]]

Globals:
  Function:
    Architectures: [arm64]
    # plan starts the runner, whose result wakes plan. Lambda would cut that chain, which lull bounds itself.
    RecursiveLoop: Allow
    Environment:
      Variables:
        # Empty means AWS itself. `sam local invoke` can override only a variable that is declared.
        AWS_ENDPOINT_URL: ""
        LULL_ALLOW_NETWORKS: !Ref AllowNetworks

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification:
        PointInTimeRecoveryEnabled: true
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: queue, AttributeType: S}
        - {AttributeName: due, AttributeType: "N"}
        - {AttributeName: attention, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema:
            - {AttributeName: queue, KeyType: HASH}
            - {AttributeName: due, KeyType: RANGE}
          Projection:
            ProjectionType: INCLUDE
            NonKeyAttributes: [leaseUntil, prompt]
        - IndexName: attention
          KeySchema:
            - {AttributeName: attention, KeyType: HASH}
          Projection:
            ProjectionType: INCLUDE
            NonKeyAttributes: [standing]

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      VersioningConfiguration:
        Status: Enabled
      LifecycleConfiguration:
        Rules:
          - Id: ExpireRuns
            Status: Enabled
            Prefix: runs/
            ExpirationInDays: !Ref RunRetentionDays
            NoncurrentVersionExpiration:
              NoncurrentDays: 1
          - Id: DropMarkersOfExpiredRuns
            Status: Enabled
            Prefix: runs/
            ExpiredObjectDeleteMarker: true
          - Id: ExpireAccessOfBuilds
            Status: Enabled
            Prefix: builds/
            ExpirationInDays: 1
            NoncurrentVersionExpiration:
              NoncurrentDays: 1
          - Id: DropMarkersOfBuilds
            Status: Enabled
            Prefix: builds/
            ExpiredObjectDeleteMarker: true
          - Id: ExpireReplacedInputsAndOutputs
            Status: Enabled
            Prefix: objects/
            NoncurrentVersionExpiration:
              NoncurrentDays: !Ref RunRetentionDays
            ExpiredObjectDeleteMarker: true
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      NotificationConfiguration:
        EventBridgeConfiguration:
          EventBridgeEnabled: true

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: RequireTLS
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - !GetAtt Bucket.Arn
              - !Sub ${Bucket.Arn}/*
            Condition:
              Bool:
                aws:SecureTransport: "false"

  JobPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: What stamp, plan and sync all need.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: KeepRecords
            Effect: Allow
            Action:
              - dynamodb:BatchWriteItem
              - dynamodb:DeleteItem
              - dynamodb:GetItem
              - dynamodb:PutItem
              - dynamodb:Query
              - dynamodb:UpdateItem
            Resource: !GetAtt Table.Arn
          - Sid: FindRecords
            Effect: Allow
            Action: dynamodb:Query
            Resource:
              - !Sub ${Table.Arn}/index/due
              - !Sub ${Table.Arn}/index/attention
          - Sid: ReadSharedKubeconfigs
            Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:lull/clusters/*
          - Sid: AssumeSharedClusterRoles
            Effect: Allow
            Action: sts:AssumeRole
            Resource: !Sub arn:${AWS::Partition}:iam::*:role/lull-cluster*
          - !If
            - HasEventBus
            - Sid: Announce
              Effect: Allow
              Action: events:PutEvents
              Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${EventBus}
              Condition:
                StringEquals:
                  events:source: lull
            - !Ref AWS::NoValue

  VpcPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: AnyInVpc
    Properties:
      Description: What Lambda needs to attach a function to a VPC, denied to the function's own code.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: LetLambdaAttach
            Effect: Allow
            Action:
              - ec2:AssignPrivateIpAddresses
              - ec2:CreateNetworkInterface
              - ec2:DeleteNetworkInterface
              - ec2:DescribeNetworkInterfaces
              - ec2:DescribeSubnets
              - ec2:UnassignPrivateIpAddresses
            Resource: "*"
          # Only the credentials that Lambda hands to code carry this key.
          - Sid: DenyToCode
            Effect: Deny
            Action: ec2:*
            Resource: "*"
            Condition:
              ArnLike:
                lambda:SourceFunctionArn: !Sub arn:${AWS::Partition}:lambda:*:${AWS::AccountId}:function:*

  ForwardedEvents:
    Type: AWS::Events::EventBusPolicy
    Condition: HasEventSourceAccounts
    Properties:
      StatementId: !Sub ${AWS::StackName}-events
      Statement:
        Effect: Allow
        Principal:
          AWS: !Ref EventSourceAccounts
        Action: events:PutEvents
        Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default
        Condition:
          StringEquals:
            events:source: [aws.secretsmanager, aws.ssm, aws.s3]

  StampFunction:
    Type: AWS::Serverless::Function
    Condition: HasStamp
    Metadata:
      BuildMethod: makefile
    Properties:
      FunctionName: !Sub ${AWS::StackName}-stamp
      Description: Stamps runs from templates, and applies Stacks.
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      # One JSONPath over a full Secret takes about 125 MiB, which 128 MB would not hold.
      MemorySize: !If [SizesStamp, !Ref StampMemory, !Ref JobMemory]
      Timeout: 300
      ReservedConcurrentExecutions: !If [CapsJobs, !Ref JobConcurrency, !Ref AWS::NoValue]
      VpcConfig: !If
        - JobsInVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue
      Role: !GetAtt StampRole.Arn
      LoggingConfig:
        LogGroup: !Ref StampLogs
      Environment:
        Variables:
          LULL_TABLE: !Ref Table
          LULL_BUCKET: !Ref Bucket
          LULL_LEASE: !Ref Lease
          LULL_COPIES: !Ref Copies
          LULL_DEPLOYMENT: !Ref AWS::StackName
          LULL_EVENT_BUS: !Ref EventBus
      Events:
        Tick:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)

  StampLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasStamp
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  StampRole:
    Type: AWS::IAM::Role
    Condition: HasStamp
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Ref JobPolicy
        - !If [JobsInVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: stamp
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Log
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt StampLogs.Arn
              - Sid: StartCopies
                Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-stamp
              - Sid: ReadOwnKubeconfigs
                Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:lull/stamp/clusters/*
              - Sid: AssumeOwnClusterRoles
                Effect: Allow
                Action: sts:AssumeRole
                Resource: !Sub arn:${AWS::Partition}:iam::*:role/lull-stamp-cluster*
              - Sid: FenceJournals
                Effect: Allow
                Action: dynamodb:ConditionCheckItem
                Resource: !GetAtt Table.Arn

  SyncFunction:
    Type: AWS::Serverless::Function
    Condition: HasSync
    Metadata:
      BuildMethod: makefile
    Properties:
      FunctionName: !Sub ${AWS::StackName}-sync
      Description: Syncs external secrets into Secrets.
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      # For the CPU: 128 MB is a fourteenth of one, too little for a prompt refresh. 512 would double the price of lingering.
      MemorySize: !If [SizesSync, !Ref SyncMemory, !Ref JobMemory]
      Timeout: 300
      ReservedConcurrentExecutions: !If [CapsJobs, !Ref JobConcurrency, !Ref AWS::NoValue]
      VpcConfig: !If
        - JobsInVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue
      Role: !GetAtt SyncRole.Arn
      LoggingConfig:
        LogGroup: !Ref SyncLogs
      Environment:
        Variables:
          LULL_TABLE: !Ref Table
          LULL_BUCKET: !Ref Bucket
          LULL_LEASE: !Ref Lease
          LULL_COPIES: !Ref Copies
          LULL_DEPLOYMENT: !Ref AWS::StackName
          LULL_EVENT_BUS: !Ref EventBus
          LULL_ESO_PROFILE: !Ref ExternalSecretsProfile
          LULL_CONTROLLER_CLASS: !Ref ControllerClass
          LULL_CLUSTER_STORES: !Ref ClusterStores
      Events:
        Tick:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)
        SecretVersion:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.secretsmanager]
              detail-type: [Secret Label Updated]
        # Sent only where a CloudTrail trail is logging. New values come by the rule above.
        SecretLifecycle:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.secretsmanager]
              detail-type: [AWS API Call via CloudTrail]
              detail:
                eventName: [CreateSecret, DeleteSecret, RestoreSecret, TagResource, UntagResource]
        ParameterChange:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.ssm]
              detail-type: [Parameter Store Change]

  SyncLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasSync
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  SyncRole:
    Type: AWS::IAM::Role
    Condition: HasSync
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Ref JobPolicy
        - !If [JobsInVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: sync
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Log
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt SyncLogs.Arn
              - Sid: StartCopies
                Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-sync
              - Sid: ReadOwnKubeconfigs
                Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:lull/sync/clusters/*
              - Sid: AssumeOwnClusterRoles
                Effect: Allow
                Action: sts:AssumeRole
                Resource: !Sub arn:${AWS::Partition}:iam::*:role/lull-sync-cluster*

  SyncAssumesAmbientRoles:
    Type: AWS::IAM::RolePolicy
    Condition: HasAmbientRoles
    Properties:
      RoleName: !Ref SyncRole
      PolicyName: assume-ambient-roles
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Resource: !Ref AmbientRoles

  PlanFunction:
    Type: AWS::Serverless::Function
    Condition: HasPlan
    Metadata:
      BuildMethod: makefile
    Properties:
      FunctionName: !Sub ${AWS::StackName}-plan
      Description: Decides on Terraform runs, and hands them to the runner.
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      # Two copies of a state at the limit take about 210 MiB.
      MemorySize: !If [SizesPlan, !Ref PlanMemory, !Ref JobMemory]
      Timeout: 300
      ReservedConcurrentExecutions: !If [CapsJobs, !Ref JobConcurrency, !Ref AWS::NoValue]
      VpcConfig: !If
        - JobsInVpc
        - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
        - !Ref AWS::NoValue
      Role: !GetAtt PlanRole.Arn
      LoggingConfig:
        LogGroup: !Ref PlanLogs
      Environment:
        Variables:
          LULL_TABLE: !Ref Table
          LULL_BUCKET: !Ref Bucket
          LULL_LEASE: !Ref Lease
          LULL_COPIES: !Ref Copies
          LULL_DEPLOYMENT: !Ref AWS::StackName
          LULL_EVENT_BUS: !Ref EventBus
          LULL_RUNNER_FUNCTION: !Ref RunnerFunction
          LULL_RUN_ROLE: !GetAtt RunRole.Arn
          LULL_MIN_INTERVAL: !Ref MinInterval
          LULL_CROSS_NAMESPACE_REFS: !Ref CrossNamespaceRefs
          LULL_TERRAFORM_TOOL: !Ref TerraformTool
          LULL_TERRAFORM_VERSION: !Ref TerraformVersion
          LULL_TERRAFORM_RELEASES: !Ref TerraformReleases
          LULL_FLUX_NAMESPACE: !Ref FluxNamespace
          LULL_SOURCE_URL: !Ref SourceURL
          LULL_SOURCE_BUCKETS: !Ref SourceBuckets
          LULL_CODEBUILD_PROJECT: !If [HasCodeBuild, !Ref BuildProject, ""]
          LULL_CODEBUILD_ROLE_ID: !If [HasCodeBuild, !GetAtt BuildRole.RoleId, ""]
          LULL_CODEBUILD_MAX_TIMEOUT: !Ref CodeBuildMaxTimeout
      Events:
        Tick:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)
        RunResult:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [aws.s3]
              detail-type: [Object Created]
              detail:
                bucket:
                  name: [!Ref Bucket]
                object:
                  # A prefix and a suffix in one list would match either, not both.
                  key:
                    - wildcard: runs/*/result.json
                    - prefix: sources/

  PlanLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasPlan
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  PlanRole:
    Type: AWS::IAM::Role
    Condition: HasPlan
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Ref JobPolicy
        - !If [JobsInVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: plan
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Log
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt PlanLogs.Arn
              - Sid: StartCopies
                Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-plan
              - Sid: ReadOwnKubeconfigs
                Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:lull/plan/clusters/*
              - Sid: AssumeOwnClusterRoles
                Effect: Allow
                Action: sts:AssumeRole
                Resource: !Sub arn:${AWS::Partition}:iam::*:role/lull-plan-cluster*
              - Sid: StartRuns
                Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !GetAtt RunnerFunction.Arn
              - Sid: KeepRuns
                Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource: !Sub ${Bucket.Arn}/*
              - Sid: DropInputsOfDeletedObjects
                Effect: Allow
                Action: s3:DeleteObject
                Resource: !Sub ${Bucket.Arn}/objects/*
              # Without this, S3 reports a missing key as forbidden.
              - Sid: TellAbsence
                Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Bucket.Arn

  PlanReadsSources:
    Type: AWS::IAM::RolePolicy
    Condition: HasSourceBuckets
    Properties:
      RoleName: !Ref PlanRole
      PolicyName: read-sources
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A delimiter must be a literal, so the ARNs cannot name this stack's partition.
          - Sid: ReadArchives
            Effect: Allow
            Action: s3:GetObject
            Resource:
              Fn::Split:
                - ","
                - Fn::Sub:
                    - arn:*:s3:::${Names}/*
                    - Names: !Join ["/*,arn:*:s3:::", !Ref SourceBucketNames]
          - Sid: TellAbsence
            Effect: Allow
            Action: s3:ListBucket
            Resource:
              Fn::Split:
                - ","
                - Fn::Sub:
                    - arn:*:s3:::${Names}
                    - Names: !Join [",arn:*:s3:::", !Ref SourceBucketNames]

  # Sent only by a bucket whose EventBridge notifications are on.
  SourceUploaded:
    Type: AWS::Events::Rule
    Condition: HasSourceBuckets
    Properties:
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket:
            name: !Ref SourceBucketNames
      Targets:
        - Id: plan
          Arn: !GetAtt PlanFunction.Arn

  SourceUploadedWakesPlan:
    Type: AWS::Lambda::Permission
    Condition: HasSourceBuckets
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref PlanFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt SourceUploaded.Arn

  # For a bucket that sends classic notifications in place of events.
  SourceBucketsWakePlan:
    Type: AWS::Lambda::Permission
    Condition: HasSourceBuckets
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref PlanFunction
      Principal: s3.amazonaws.com
      SourceAccount: !Ref AWS::AccountId

  # Apart from PlanRole, because the two roles name each other.
  PlanAssumesRunRole:
    Type: AWS::IAM::RolePolicy
    Condition: HasPlan
    Properties:
      RoleName: !Ref PlanRole
      PolicyName: assume-run-role
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Resource: !GetAtt RunRole.Arn

  RunRole:
    Type: AWS::IAM::Role
    Condition: HasPlan
    Properties:
      Description: plan assumes this for each run, with a session policy that narrows it to that run's prefix.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              AWS: !GetAtt PlanRole.Arn
            Action: sts:AssumeRole
      Policies:
        - PolicyName: run
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ReadJobAndWriteResult
                Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource: !Sub ${Bucket.Arn}/runs/*

  RunnerFunction:
    Type: AWS::Serverless::Function
    Condition: HasPlan
    Metadata:
      Dockerfile: infra/runner/Dockerfile
      DockerContext: .
    Properties:
      FunctionName: !Sub ${AWS::StackName}-runner
      Description: Runs OpenTofu for plan.
      PackageType: Image
      # `sam build` ignores conditions, and replaces this with the image that it builds. After
      # `sam build --exclude RunnerFunction` it stays a reference, for which `sam deploy` pushes nothing.
      ImageUri: !Ref RunnerImage
      # tofu and its providers are bound by the CPU, and a whole one comes with 1,769 MB.
      MemorySize: !Ref RunnerMemory
      Timeout: 900
      ReservedConcurrentExecutions: !If [CapsRunner, !Ref RunnerConcurrency, !Ref AWS::NoValue]
      VpcConfig: !If
        - RunnerInVpc
        - {SubnetIds: !Ref RunnerSubnetIds, SecurityGroupIds: !Ref RunnerSecurityGroupIds}
        - !Ref AWS::NoValue
      EphemeralStorage:
        Size: 4096
      # Runs of different clusters or namespaces never share a process or a /tmp.
      TenancyConfig:
        TenantIsolationMode: PER_TENANT
      Role: !GetAtt RunnerRole.Arn
      LoggingConfig:
        LogGroup: !Ref RunnerLogs
      # An apply is never replayed, and plan gives up on a run that does not start.
      EventInvokeConfig:
        MaximumRetryAttempts: 0
        MaximumEventAgeInSeconds: 60
      Environment:
        Variables:
          LULL_TOFU: /opt/bin/tofu
          LULL_CHECKOV: /opt/checkov/bin/checkov
          LULL_INFRACOST: /opt/bin/infracost
          LULL_PROVIDER_MIRROR: /opt/provider-mirror

  RunnerLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasPlan
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # A module can use this role, so it can only log.
  RunnerRole:
    Type: AWS::IAM::Role
    Condition: HasPlan
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !If [RunnerInVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: runner
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Log
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt RunnerLogs.Arn

  BuildProject:
    Type: AWS::CodeBuild::Project
    Condition: HasCodeBuild
    Properties:
      Name: !Sub ${AWS::StackName}-runner
      Description: Runs OpenTofu for plan, when a run may outlast a function.
      ServiceRole: !GetAtt BuildRole.Arn
      Source:
        Type: NO_SOURCE
        BuildSpec: '{"version": "0.2", "phases": {"build": {"commands": ["/var/task/bootstrap"]}}}'
      Artifacts:
        Type: NO_ARTIFACTS
      # An apply is never replayed.
      AutoRetryLimit: 0
      Environment:
        Type: ARM_CONTAINER
        ComputeType: !Ref CodeBuildComputeType
        Image: !Ref CodeBuildImage
        ImagePullCredentialsType: SERVICE_ROLE
        PrivilegedMode: false
        EnvironmentVariables:
          - {Name: LULL_ALLOW_NETWORKS, Value: !Ref AllowNetworks}
          - {Name: LULL_TOFU, Value: /opt/bin/tofu}
          - {Name: LULL_CHECKOV, Value: /opt/checkov/bin/checkov}
          - {Name: LULL_INFRACOST, Value: /opt/bin/infracost}
          - {Name: LULL_PROVIDER_MIRROR, Value: /opt/provider-mirror}
      VpcConfig: !If
        - BuildsInVpc
        - {VpcId: !Ref RunnerVpcId, Subnets: !Ref RunnerSubnetIds, SecurityGroupIds: !Ref RunnerSecurityGroupIds}
        - !Ref AWS::NoValue
      LogsConfig:
        CloudWatchLogs:
          Status: ENABLED
          GroupName: !Ref BuildLogs

  BuildLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasCodeBuild
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # A module can use this role too.
  BuildRole:
    Type: AWS::IAM::Role
    Condition: HasCodeBuild
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: codebuild.amazonaws.com
            Action: sts:AssumeRole
            Condition:
              ArnEquals:
                aws:SourceArn: !Sub arn:${AWS::Partition}:codebuild:${AWS::Region}:${AWS::AccountId}:project/${AWS::StackName}-runner
      Policies:
        - PolicyName: build
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Log
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt BuildLogs.Arn
              # The user id ends in the build's own id, so no build can read another's.
              - Sid: ReadOwnAccess
                Effect: Allow
                Action: s3:GetObject
                Resource: !Sub ${Bucket.Arn}/builds/${!aws:userid}
              - Sid: LogInToRegistry
                Effect: Allow
                Action: ecr:GetAuthorizationToken
                Resource: "*"
              - Sid: PullImage
                Effect: Allow
                Action: [ecr:BatchCheckLayerAvailability, ecr:BatchGetImage, ecr:GetDownloadUrlForLayer]
                Resource: !Sub
                  - arn:${AWS::Partition}:ecr:${AWS::Region}:${Account}:repository/${Repository}
                  - Account: !Select [0, !Split [".", !Ref CodeBuildImage]]
                    # What lies between the host and the tag or digest. The suffix gives an empty URI a second part.
                    Repository: !Select
                      - 0
                      - !Split
                        - "@"
                        - !Select [0, !Split [":", !Select [1, !Split [.amazonaws.com/, !Sub "${CodeBuildImage}:.amazonaws.com/"]]]]
              - !If
                - BuildsInVpc
                - Sid: LetCodeBuildAttach
                  Effect: Allow
                  Action:
                    - ec2:CreateNetworkInterface
                    - ec2:DeleteNetworkInterface
                    - ec2:DescribeDhcpOptions
                    - ec2:DescribeNetworkInterfaces
                    - ec2:DescribeSecurityGroups
                    - ec2:DescribeSubnets
                    - ec2:DescribeVpcs
                  Resource: "*"
                - !Ref AWS::NoValue
              - !If
                - BuildsInVpc
                - Sid: LendInterfacesToCodeBuild
                  Effect: Allow
                  Action: ec2:CreateNetworkInterfacePermission
                  Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:network-interface/*
                  Condition:
                    StringEquals:
                      ec2:AuthorizedService: codebuild.amazonaws.com
                - !Ref AWS::NoValue

  PlanStartsBuilds:
    Type: AWS::IAM::RolePolicy
    Condition: HasCodeBuild
    Properties:
      RoleName: !Ref PlanRole
      PolicyName: start-builds
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: StartAndFollow
            Effect: Allow
            Action: [codebuild:BatchGetBuilds, codebuild:StartBuild]
            Resource: !GetAtt BuildProject.Arn
          - Sid: WithdrawAccess
            Effect: Allow
            Action: s3:DeleteObject
            Resource: !Sub ${Bucket.Arn}/builds/*

  BuildEnded:
    Type: AWS::Events::Rule
    Condition: HasCodeBuild
    Properties:
      EventPattern:
        source: [aws.codebuild]
        detail-type: [CodeBuild Build State Change]
        detail:
          project-name: [!Ref BuildProject]
          build-status: [SUCCEEDED, FAILED, FAULT, TIMED_OUT, STOPPED]
      Targets:
        - Id: plan
          Arn: !GetAtt PlanFunction.Arn

  BuildEndedWakesPlan:
    Type: AWS::Lambda::Permission
    Condition: HasCodeBuild
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref PlanFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt BuildEnded.Arn

  DoorbellFunction:
    Type: AWS::Serverless::Function
    Condition: HasDoorbell
    Metadata:
      BuildMethod: makefile
    Properties:
      FunctionName: !Sub ${AWS::StackName}-doorbell
      Description: Hears of changes from API servers, and wakes the job that serves them.
      CodeUri: .
      Handler: bootstrap
      Runtime: provided.al2023
      # For the CPU: it is often cold, and a write waits for it. It runs for milliseconds, so this costs next to nothing.
      MemorySize: 512
      Timeout: 10
      ReservedConcurrentExecutions: !If [CapsDoorbell, !Ref DoorbellConcurrency, !Ref AWS::NoValue]
      Role: !GetAtt DoorbellRole.Arn
      LoggingConfig:
        LogGroup: !Ref DoorbellLogs
      # An API server cannot sign. SAM adds the URL's permissions only for a literal NONE.
      FunctionUrlConfig:
        AuthType: NONE
      Environment:
        Variables:
          LULL_TABLE: !Ref Table
          LULL_STAMP_FUNCTION: !If [HasStamp, !Ref StampFunction, ""]
          LULL_PLAN_FUNCTION: !If [HasPlan, !Ref PlanFunction, ""]
          LULL_SYNC_FUNCTION: !If [HasSync, !Ref SyncFunction, ""]

  DoorbellLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasDoorbell
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  DoorbellRole:
    Type: AWS::IAM::Role
    Condition: HasDoorbell
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: doorbell
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Log
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt DoorbellLogs.Arn
              - Sid: ReadClusters
                Effect: Allow
                Action: dynamodb:Query
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringEquals:
                    dynamodb:LeadingKeys: [clusters]
              - Sid: MarkRecords
                Effect: Allow
                Action: dynamodb:UpdateItem
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [records/*]
              - Sid: WakeJobs
                Effect: Allow
                Action: lambda:InvokeFunction
                Resource:
                  - !If [HasStamp, !GetAtt StampFunction.Arn, !Ref AWS::NoValue]
                  - !If [HasPlan, !GetAtt PlanFunction.Arn, !Ref AWS::NoValue]
                  - !If [HasSync, !GetAtt SyncFunction.Arn, !Ref AWS::NoValue]

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  StampHeartbeatAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasStamp
    Properties:
      AlarmDescription: stamp has not finished a tick for ten minutes. See docs/operation.md#no-heartbeat.
      Namespace: lull
      MetricName: Heartbeat
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
        - {Name: function, Value: stamp}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  PlanHeartbeatAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasPlan
    Properties:
      AlarmDescription: plan has not finished a tick for ten minutes. See docs/operation.md#no-heartbeat.
      Namespace: lull
      MetricName: Heartbeat
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
        - {Name: function, Value: plan}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  SyncHeartbeatAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasSync
    Properties:
      AlarmDescription: sync has not finished a tick for ten minutes. See docs/operation.md#no-heartbeat.
      Namespace: lull
      MetricName: Heartbeat
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
        - {Name: function, Value: sync}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  ClusterUnreachableAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A cluster has not answered for five minutes. See docs/operation.md#cluster-unreachable.
      Namespace: lull
      MetricName: ClusterUnreachableSeconds
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  WorkOverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Work has been due for fifteen minutes. See docs/operation.md#work-overdue.
      Namespace: lull
      MetricName: WorkOverdueSeconds
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
      Statistic: Maximum
      Period: 600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  SecretStaleAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasSync
    Properties:
      AlarmDescription: An ExternalSecret has failed to sync for fifteen minutes. See docs/operation.md#secret-stale.
      Namespace: lull
      MetricName: SecretStaleSeconds
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  RunStuckAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasPlan
    Properties:
      AlarmDescription: A Terraform run is five minutes past its deadline. See docs/operation.md#run-stuck.
      Namespace: lull
      MetricName: RunStuckSeconds
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  StateNotSavedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasPlan
    Properties:
      AlarmDescription: A Terraform state has not reached its backend. See docs/operation.md#state-not-saved.
      Namespace: lull
      MetricName: StateNotSavedSeconds
      Dimensions:
        - {Name: deployment, Value: !Ref AWS::StackName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 120
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      # All regions share an account's dashboards.
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub
        - |
          {"widgets": [
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Heartbeats", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
                ["lull", "Heartbeat", "deployment", "${AWS::StackName}", "function", "stamp"],
                ["lull", "Heartbeat", "deployment", "${AWS::StackName}", "function", "plan"],
                ["lull", "Heartbeat", "deployment", "${AWS::StackName}", "function", "sync"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Age of the oldest trouble", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
                ["lull", "ClusterUnreachableSeconds", "deployment", "${AWS::StackName}"],
                ["lull", "WorkOverdueSeconds", "deployment", "${AWS::StackName}"],
                ["lull", "SecretStaleSeconds", "deployment", "${AWS::StackName}"],
                ["lull", "RunStuckSeconds", "deployment", "${AWS::StackName}"],
                ["lull", "StateNotSavedSeconds", "deployment", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Work", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
                ["lull", "Worked", "deployment", "${AWS::StackName}"],
                ["lull", "Failed", "deployment", "${AWS::StackName}"],
                ["lull", "Problems", "deployment", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Invocations", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
                ["AWS/Lambda", "Invocations", "FunctionName", "${AWS::StackName}-stamp"],
                ["AWS/Lambda", "Invocations", "FunctionName", "${AWS::StackName}-plan"],
                ["AWS/Lambda", "Invocations", "FunctionName", "${AWS::StackName}-sync"],
                ["AWS/Lambda", "Invocations", "FunctionName", "${AWS::StackName}-runner"],
                ["AWS/Lambda", "Invocations", "FunctionName", "${AWS::StackName}-doorbell"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Errors", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
                ["AWS/Lambda", "Errors", "FunctionName", "${AWS::StackName}-stamp"],
                ["AWS/Lambda", "Errors", "FunctionName", "${AWS::StackName}-plan"],
                ["AWS/Lambda", "Errors", "FunctionName", "${AWS::StackName}-sync"],
                ["AWS/Lambda", "Errors", "FunctionName", "${AWS::StackName}-runner"],
                ["AWS/Lambda", "Errors", "FunctionName", "${AWS::StackName}-doorbell"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Throttles", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
                ["AWS/Lambda", "Throttles", "FunctionName", "${AWS::StackName}-stamp"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${AWS::StackName}-plan"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${AWS::StackName}-sync"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${AWS::StackName}-runner"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${AWS::StackName}-doorbell"]]}},
            {"type": "log", "width": 24, "height": 8, "properties": {
              "title": "What is in trouble", "region": "${AWS::Region}", "view": "table",
              "query": "${Stamp}${Plan}${Sync}filter msg = 'trouble' | fields @timestamp, alarm, key, seconds, reason, message | sort @timestamp desc | limit 50"}}
          ]}
        - Stamp: !If [HasStamp, !Sub "SOURCE '${StampLogs}' | ", ""]
          Plan: !If [HasPlan, !Sub "SOURCE '${PlanLogs}' | ", ""]
          Sync: !If [HasSync, !Sub "SOURCE '${SyncLogs}' | ", ""]

# Commands find a deployment by these names. What is switched off has no output.
Outputs:
  Table:
    Description: The table that holds the clusters and all records.
    Value: !Ref Table
  Bucket:
    Description: The bucket that holds Terraform runs.
    Value: !Ref Bucket
  StampFunction:
    Condition: HasStamp
    Description: The name of the function stamp.
    Value: !Ref StampFunction
  StampRoleArn:
    Condition: HasStamp
    Description: The role as which stamp reaches a cluster.
    Value: !GetAtt StampRole.Arn
  PlanFunction:
    Condition: HasPlan
    Description: The name of the function plan.
    Value: !Ref PlanFunction
  PlanRoleArn:
    Condition: HasPlan
    Description: The role as which plan reaches a cluster.
    Value: !GetAtt PlanRole.Arn
  SyncFunction:
    Condition: HasSync
    Description: The name of the function sync.
    Value: !Ref SyncFunction
  SyncRoleArn:
    Condition: HasSync
    Description: The role as which sync reaches a cluster.
    Value: !GetAtt SyncRole.Arn
  RunnerFunction:
    Condition: HasPlan
    Description: The name of the runner.
    Value: !Ref RunnerFunction
  RunnerRoleArn:
    Condition: HasPlan
    Description: The role that any module can use. Grant it nothing.
    Value: !GetAtt RunnerRole.Arn
  RunRoleArn:
    Condition: HasPlan
    Description: The role that plan narrows to one run.
    Value: !GetAtt RunRole.Arn
  BuildProject:
    Condition: HasCodeBuild
    Description: The CodeBuild project for long runs.
    Value: !Ref BuildProject
  DoorbellFunction:
    Condition: HasDoorbell
    Description: The name of the doorbell.
    Value: !Ref DoorbellFunction
  DoorbellRoleArn:
    Condition: HasDoorbell
    Description: The doorbell's role.
    Value: !GetAtt DoorbellRole.Arn
  DoorbellUrl:
    Condition: HasDoorbell
    Description: The URL that a cluster's webhook begins with.
    Value: !GetAtt DoorbellFunctionUrl.FunctionUrl
  AlarmTopicArn:
    Description: The topic that every alarm notifies.
    Value: !Ref AlarmTopic
  Dashboard:
    Description: The name of the CloudWatch dashboard.
    Value: !Ref Dashboard
