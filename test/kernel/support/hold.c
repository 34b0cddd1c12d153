// Holds RDMA resources on a device until it is killed, and prints "ready" once they exist.
//
//   hold DEVICE [STEP]...
//
// It always has one context, one PD and one CQ, which the steps use. Steps run in order:
//
//   name NAME             set the process name
//   pds N                 N more PDs
//   cqs N                 N more CQs
//   mrs N BYTES           N MRs of BYTES each
//   qps N TYPE STATE      N QPs; TYPE is rc, uc or ud; STATE is reset, init, rtr, rts or err
//   srq N                 an SRQ with N RC QPs attached
//   srq-pair N            two SRQs with N RC QPs each, created in turn, so that no two numbers are consecutive
//   pin BYTES             MRs of BYTES each until one fails, which it reports
//   gid-from NAME         an RC QP taken to RTR with the GID index in that variable; a failure is reported
//   listen ADDRESS PORT   a listening cm_id
//   leak N                last step: N more QPs each second, for ever
//   churn N               last step: destroy and create again N QPs, MRs and CQs, for ever
#include <infiniband/verbs.h>
#include <netdb.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { PORT = 1, CQ_ENTRIES = 16, PAGE_BYTES = 4096 };

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;

static void fail(const char *what) {
  fprintf(stderr, "hold: cannot %s: %m\n", what);
  exit(1);
}

static void *need(void *resource, const char *what) {
  if (!resource) fail(what);
  return resource;
}

static void reject(const char *what, const char *word) {
  fprintf(stderr, "hold: %s: %s\n", what, word);
  exit(2);
}

static struct ibv_context *open_device(const char *name) {
  struct ibv_device **devices = need(ibv_get_device_list(NULL), "list devices");
  for (; *devices; devices++) {
    if (!strcmp(ibv_get_device_name(*devices), name)) return need(ibv_open_device(*devices), "open the device");
  }
  reject("no such device", name);
  return NULL;
}

static struct ibv_pd *create_pd(void) {
  return need(ibv_alloc_pd(context), "create a PD");
}

static struct ibv_cq *create_cq(void) {
  return need(ibv_create_cq(context, CQ_ENTRIES, NULL, NULL, 0), "create a CQ");
}

static struct ibv_mr *create_mr(void *memory, size_t bytes) {
  int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ;
  return need(ibv_reg_mr(pd, need(memory, "allocate memory"), bytes, access), "register an MR");
}

static struct ibv_qp *create_qp(enum ibv_qp_type type, struct ibv_srq *srq) {
  struct ibv_qp_init_attr attributes = {
      .send_cq = cq,
      .recv_cq = cq,
      .srq = srq,
      .qp_type = type,
      .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1},
  };
  return need(ibv_create_qp(pd, &attributes), "create a QP");
}

// The attributes that a QP of this type needs to enter this state.
static int required_attributes(enum ibv_qp_type type, enum ibv_qp_state state) {
  int connected = type != IBV_QPT_UD, reliable = type == IBV_QPT_RC;
  switch (state) {
    case IBV_QPS_INIT:
      return IBV_QP_PKEY_INDEX | IBV_QP_PORT | (connected ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY);
    case IBV_QPS_RTR:
      return (connected ? IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN : 0) |
             (reliable ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0);
    case IBV_QPS_RTS:
      return IBV_QP_SQ_PSN |
             (reliable ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC : 0);
    default:
      return 0;
  }
}

// A connected QP gets itself as its peer.
static void enter_state(struct ibv_qp *qp, enum ibv_qp_state state) {
  struct ibv_qp_attr attributes = {
      .qp_state = state,
      .port_num = PORT,
      .path_mtu = IBV_MTU_1024,
      .dest_qp_num = qp->qp_num,
      .ah_attr = {.is_global = 1, .port_num = PORT, .grh = {.hop_limit = 1, .sgid_index = 1}},
  };
  struct ibv_global_route *route = &attributes.ah_attr.grh;
  if (state == IBV_QPS_RTR && ibv_query_gid(context, PORT, route->sgid_index, &route->dgid)) fail("read the GID");
  if (ibv_modify_qp(qp, &attributes, IBV_QP_STATE | required_attributes(qp->qp_type, state))) fail("modify a QP");
}

static enum ibv_qp_type parse_type(const char *word) {
  if (!strcmp(word, "uc")) return IBV_QPT_UC;
  if (!strcmp(word, "ud")) return IBV_QPT_UD;
  if (strcmp(word, "rc")) reject("unknown QP type", word);
  return IBV_QPT_RC;
}

static void create_qps(long count, enum ibv_qp_type type, const char *state) {
  static const char *const names[] = {"reset", "init", "rtr", "rts", "err"};
  static const enum ibv_qp_state path[] = {IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS, IBV_QPS_ERR};
  size_t last = 0;
  while (strcmp(state, names[last])) {
    if (++last == sizeof names / sizeof *names) reject("unknown QP state", state);
  }
  while (count-- > 0) {
    struct ibv_qp *qp = create_qp(type, NULL);
    for (size_t step = 1; step <= last; step++) enter_state(qp, path[step]);
  }
}

static struct ibv_srq *create_empty_srq(void) {
  struct ibv_srq_init_attr attributes = {.attr = {.max_wr = 16, .max_sge = 1}};
  return need(ibv_create_srq(pd, &attributes), "create an SRQ");
}

static void create_srq(long qps) {
  struct ibv_srq *srq = create_empty_srq();
  while (qps-- > 0) enter_state(create_qp(IBV_QPT_RC, srq), IBV_QPS_INIT);
}

static void create_srq_pair(long qps_each) {
  struct ibv_srq *srqs[] = {create_empty_srq(), create_empty_srq()};
  for (long i = 0; i < 2 * qps_each; i++) create_qp(IBV_QPT_RC, srqs[i % 2]);
}

static void pin_until_refused(long bytes) {
  while (ibv_reg_mr(pd, need(malloc(bytes), "allocate memory"), bytes, IBV_ACCESS_LOCAL_WRITE)) continue;
  printf("ibv_reg_mr failed: %m\n");
}

static void connect_with_gid_from(const char *variable) {
  struct ibv_qp *qp = create_qp(IBV_QPT_RC, NULL);
  enter_state(qp, IBV_QPS_INIT);
  struct ibv_qp_attr attributes = {
      .qp_state = IBV_QPS_RTR,
      .path_mtu = IBV_MTU_1024,
      .dest_qp_num = qp->qp_num,
      .ah_attr = {.is_global = 1, .port_num = PORT, .grh = {.hop_limit = 1}},
  };
  attributes.ah_attr.grh.sgid_index = atoi(need(getenv(variable), "find the variable"));
  if (ibv_query_gid(context, PORT, 1, &attributes.ah_attr.grh.dgid)) fail("read the GID");
  int error = ibv_modify_qp(qp, &attributes, IBV_QP_STATE | required_attributes(IBV_QPT_RC, IBV_QPS_RTR));
  if (error) printf("ibv_modify_qp failed: %s\n", strerror(error));
}

static void listen_on(const char *host, const char *port) {
  struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV}, *address;
  struct rdma_cm_id *id;
  if (getaddrinfo(host, port, &hints, &address)) reject("bad address or port", host);
  if (rdma_create_id(need(rdma_create_event_channel(), "open the CM"), &id, NULL, RDMA_PS_TCP)) fail("create a cm_id");
  if (rdma_bind_addr(id, address->ai_addr)) fail("bind");
  if (rdma_listen(id, 1)) fail("listen");
}

static void announce_ready(void) {
  puts("ready");
  fflush(stdout);
}

static void leak(long per_second) {
  if (per_second < 1) reject("leak", "needs at least 1 QP a second");
  announce_ready();
  for (;;) {
    create_qps(1, IBV_QPT_RC, "init");
    usleep(1000000 / per_second);
  }
}

static void churn(long count) {
  static char page[PAGE_BYTES];
  if (count < 1) reject("churn", "needs at least 1 QP");
  struct slot {
    struct ibv_qp *qp;
    struct ibv_mr *mr;
    struct ibv_cq *cq;
  } *slots = need(calloc(count, sizeof *slots), "allocate memory");
  for (long turn = 0;; turn++) {
    struct slot *slot = &slots[turn % count];
    if (turn == count) announce_ready();
    if (slot->qp && (ibv_destroy_qp(slot->qp) || ibv_dereg_mr(slot->mr) || ibv_destroy_cq(slot->cq))) fail("destroy");
    *slot = (struct slot){create_qp(IBV_QPT_RC, NULL), create_mr(page, sizeof page), create_cq()};
    enter_state(slot->qp, IBV_QPS_INIT);
  }
}

static char **words;

static const char *next_word(void) {
  if (!*words) reject("an argument is missing after", words[-1]);
  return *words++;
}

static long next_number(void) {
  const char *word = next_word();
  char *end;
  long number = strtol(word, &end, 10);
  if (*end || end == word || number < 0) reject("not a count", word);
  return number;
}

static void run_step(const char *step) {
  if (!strcmp(step, "name")) {
    prctl(PR_SET_NAME, next_word());
  } else if (!strcmp(step, "pds")) {
    for (long count = next_number(); count > 0; count--) create_pd();
  } else if (!strcmp(step, "cqs")) {
    for (long count = next_number(); count > 0; count--) create_cq();
  } else if (!strcmp(step, "mrs")) {
    long count = next_number(), bytes = next_number();
    while (count-- > 0) create_mr(malloc(bytes), bytes);
  } else if (!strcmp(step, "qps")) {
    long count = next_number();
    enum ibv_qp_type type = parse_type(next_word());
    create_qps(count, type, next_word());
  } else if (!strcmp(step, "srq")) {
    create_srq(next_number());
  } else if (!strcmp(step, "srq-pair")) {
    create_srq_pair(next_number());
  } else if (!strcmp(step, "pin")) {
    pin_until_refused(next_number());
  } else if (!strcmp(step, "gid-from")) {
    connect_with_gid_from(next_word());
  } else if (!strcmp(step, "listen")) {
    const char *host = next_word();
    listen_on(host, next_word());
  } else if (!strcmp(step, "leak")) {
    leak(next_number());
  } else if (!strcmp(step, "churn")) {
    churn(next_number());
  } else {
    reject("unknown step", step);
  }
}

int main(int argc, char **argv) {
  words = argv + 1;
  context = open_device(next_word());
  pd = create_pd();
  cq = create_cq();
  while (*words) run_step(next_word());
  announce_ready();
  for (;;) pause();
}
