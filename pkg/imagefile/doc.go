// Package imagefile reads and writes picture files, and loses nothing on the way.
//
// A picture is decoded upright, with the file's own numbers at the file's own depth. Its colour profile is not
// applied but carried along, with the rest of its [Metadata]. So an edit can be saved as the same file, improved:
//
//	photo, err := imagefile.Read("photo.jpg")
//	...
//	photo.Image = edit(photo.Image)
//	err = imagefile.Write("edited.png", photo)
//
// It reads PNG, JPEG, WebP, GIF, TIFF and BMP, and HEIC and AVIF where the system has libheif. It writes PNG,
// JPEG and TIFF. The codecs that it uses register themselves with [image.Decode], as importing any codec does.
package imagefile
