"""Videos as lists of pictures."""

import cv2


def read_video(path):
    video, pictures = cv2.VideoCapture(str(path)), []
    while video.grab():
        pictures.append(video.retrieve()[1])
    return pictures


def write_video(path, pictures, fps=30):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, pictures[0].shape[1::-1])
    for picture in pictures:
        video.write(picture)
    video.release()
    return path
