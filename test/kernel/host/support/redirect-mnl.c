// Preloaded into `rdma`, so that it talks to the test on the Unix socket $KERNEL_SOCKET instead of the kernel.
// Each datagram travels behind its length.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int *mnl_socket_open(int family) {
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  strncpy(address.sun_path, getenv("KERNEL_SOCKET"), sizeof address.sun_path - 1);
  int *fd = malloc(sizeof *fd);
  *fd = socket(AF_UNIX, SOCK_STREAM, 0);
  return connect(*fd, (struct sockaddr *)&address, sizeof address) == 0 ? fd : NULL;
}

ssize_t mnl_socket_sendto(int *fd, const void *datagram, size_t size) {
  uint32_t length = size;
  return write(*fd, &length, sizeof length) < 0 ? -1 : write(*fd, datagram, size);
}

ssize_t mnl_socket_recvfrom(int *fd, void *datagram, size_t room) {
  uint32_t length;
  if (recv(*fd, &length, sizeof length, MSG_WAITALL) != sizeof length || length > room) return -1;
  return recv(*fd, datagram, length, MSG_WAITALL);
}

int mnl_socket_close(int *fd) { return close(*fd); }
int mnl_socket_bind(int *fd, unsigned groups, pid_t pid) { return 0; }
int mnl_socket_setsockopt(int *fd, int name, void *value, socklen_t size) { return 0; }
unsigned mnl_socket_get_portid(int *fd) { return 0; }
