/*
 * Closes descriptors that a client has had a hand in, off the loop. Closing a lingering socket, a
 * FUSE file or a socket that has one of them unread takes as long as the client likes.
 */
#pragma once

void closer_take(int fd);
