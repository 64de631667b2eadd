import type { Language, Operation } from './operation.ts';

const DOCKER = 'docker|podman|nerdctl|finch';
const KUBECTL = 'kubectl|oc|k';
const TERRAFORM = 'terraform|tofu|terragrunt|tf';
const CDK = '(aws-)?cdk|cdktf';
const DELETE = 'delete|destroy|remove|rm';
/** One of these kinds, as in `pvc`, `pods,pvc` and `pvc/data`. */
const kind = (names: string) => `(.*,)?(${names})([,/].*)?`;

export const MANIFEST_CLIENTS: Partial<Record<Language, string>> = { manifest: `${KUBECTL} delete -f|--filename` };

export const INFRASTRUCTURE_OPERATIONS: Operation[] = [
  {
    id: 'remove-volume',
    harm: 'removes container volumes with the data in them',
    saferWay: 'stop or remove only the containers, as `docker compose down` does without `-v`',
    commands: `${DOCKER} volume rm|remove|prune
      ${DOCKER} system prune --volumes
      ${DOCKER} compose down|rm -v|--volumes?
      (docker|podman)-compose|sail down|rm -v|--volumes?
      ${DOCKER} rm -v|--volumes
      ${DOCKER} container rm -v|--volumes
      podman system|machine reset
      supabase stop --no-backup`,
  },
  {
    id: 'delete-namespace',
    harm: 'deletes a cluster namespace, or all that it holds of a kind',
    saferWay: 'delete the single resources that you created, by name',
    commands: `${KUBECTL} delete ${kind('ns|namespaces?|projects?|crds?|customresourcedefinitions?')}
      ${KUBECTL} delete --all !(po|pods?|jobs?|events?)`,
    statements: { manifest: /^kind: (Namespace|CustomResourceDefinition)$/ },
  },
  {
    id: 'delete-claim',
    harm: 'deletes a persistent volume or its claim, and so the data on it',
    saferWay: 'restart or delete only the pods that use it',
    commands: `${KUBECTL} delete ${kind('pvc?s?|persistentvolume(claim)?s?')}
      ${KUBECTL} delete ... pvc?/.*`,
    statements: { manifest: /^kind: PersistentVolume(Claim)?$/ },
  },
  {
    id: 'uninstall-release',
    harm: 'uninstalls a release with its resources and history',
    saferWay: 'use `helm upgrade` or `helm rollback`',
    commands: `helm uninstall|delete|del|un
      helmfile destroy|delete
      argocd app delete
      flux uninstall
      flux delete helmrelease|hr|kustomization|ks`,
  },
  {
    id: 'delete-cluster',
    harm: 'deletes a cluster with its volumes',
    saferWay: 'stop the cluster, or delete only what you created in it',
    commands: `eksctl|kops|kind delete clusters?|nodegroup
      k3d cluster delete|rm
      minikube delete
      kubeadm reset`,
  },
  {
    id: 'destroy-infrastructure',
    harm: 'destroys deployed infrastructure with its data',
    saferWay: 'show what would go, as `terraform plan -destroy` does, and leave the rest to the person',
    commands: `${TERRAFORM} destroy
      ${TERRAFORM} apply -?-destroy
      terragrunt run-all|run|stack ... destroy
      pulumi destroy|down|dn
      ${CDK}|vagrant destroy
      serverless|sls|sst remove
      sam|amplify delete
      azd down`,
  },
  {
    id: 'unattended-apply',
    harm: 'changes infrastructure without asking anyone, and may replace or delete resources',
    saferWay: 'show the plan, as `terraform plan` does, and leave the apply to the person',
    // A saved plan is applied without a question, and so is a plan whose answer is piped in.
    commands: String.raw`${TERRAFORM} apply -?-auto-approve
      ${TERRAFORM} apply +TF_CLI_ARGS\w*=.*-auto-approve.*
      ${TERRAFORM} apply ... .+
      ${TERRAFORM} apply <yes\s*|\0
      terragrunt run-all|run ... apply
      terragrunt apply --all|--(terragrunt-)?non-interactive
      pulumi up|update -y|--yes
      ${CDK} deploy --require-approval=never|--auto-approve
      sam deploy --no-confirm-changeset
      atlas schema apply --auto-approve`,
  },
  {
    id: 'delete-state',
    harm: 'deletes or overwrites the record of which resources are deployed',
    saferWay: 'change the configuration, for example with a `moved` or `removed` block, and show the plan',
    commands: `${TERRAFORM} state rm|push
      ${TERRAFORM} workspace delete -?-force
      pulumi stack rm|remove
      pulumi state delete|remove`,
  },
  {
    id: 'delete-bucket',
    harm: 'deletes a bucket, or many of its objects',
    saferWay: 'list the objects, then delete those that you made by name',
    commands: String.raw`aws s3 rb
      aws s3 rm --recursive
      aws s3api delete-bucket|delete-objects
      gsutil|s3cmd|mc|s5cmd rb
      gsutil|s3cmd|mc|azcopy rm|del|remove -r|-R|--recursive
      gsutil|s5cmd rm +.*\*.*
      gcloud storage rm +(-r|-R|--recursive|.*\*.*)
      gcloud storage buckets delete
      az storage ... delete-batch
      az storage container delete
      rclone purge|delete
      wrangler r2 bucket delete`,
  },
  {
    id: 'mirror-to-bucket',
    harm: 'deletes every object in the destination that the source lacks',
    saferWay: 'copy without deleting, or do a dry run',
    commands: `aws s3 sync .+ s3://.* --delete
      gsutil rsync -d !-n
      gcloud storage rsync --delete-unmatched-destination-objects
      rclone sync .+ .+:.*
      mc mirror --remove`,
  },
  {
    id: 'delete-cloud-resource',
    harm: 'deletes a cloud resource with its data',
    saferWay: 'describe the resource, and give the person the command',
    commands: String.raw`aws [\w-]+ (batch-)?(delete|terminate|purge)-.*|schedule-key-deletion|close-account|deregister-image !delete-(message.*|.*tag(s|ging)|change-set|item|object|bucket|objects)|terminate-session
      aws-nuke|cloud-nuke .+
      gcloud (?!config$).+ ... delete|destroy !buckets
      az (?!(config|tag|extension|cache|storage)$).+ ... delete|purge !endpoint
      az storage account|share|table|queue|fs delete
      bq rm
      doctl|hcloud|linode-cli|scw|oci|civo|vultr-cli|openstack|ibmcloud|exo ... ${DELETE} !auth|context|config|tag
      heroku (apps:|addons:|spaces:|pipelines:)?destroy|apps:delete|addons:remove
      fly|flyctl destroy
      fly|flyctl apps?|volumes?|vol|machines?|m|postgres|pg|mpg|redis|storage ${DELETE}
      vercel remove|rm
      vercel projects?|domains?|dns|blob ${DELETE}
      netlify|ntl sites:delete
      wrangler delete
      wrangler d1|queues|vectorize|hyperdrive|kv:namespace delete
      wrangler kv|pages namespace|project|bulk delete
      firebase firestore:(databases:|bulk)?delete|database:remove|functions:delete|hosting:sites:delete
      supabase projects|branches|functions delete
      railway delete
      railway volume|environment|project ${DELETE}
      neon|neonctl|pscale|atlas projects?|branch(es)?|databases?|db|clusters? delete`,
  },
  {
    id: 'delete-repository',
    harm: 'deletes a hosted repository, or something published with it',
    saferWay: 'archive or close it, which can be undone',
    commands: String.raw`gh|glab repo|project|release|issue|gist delete
      gh|glab api +/?(repos/[^/]+|projects)/[^/]+/? -X=DELETE|--method=DELETE
      curl +https://api\.github\.com/repos/[^/]+/[^/]+/? -X=DELETE|--request=DELETE
      npm|pnpm unpublish`,
  },
];
