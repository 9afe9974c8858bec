sources = files('listener.cpp', 'server_session.cpp')
